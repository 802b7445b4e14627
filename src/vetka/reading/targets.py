"""Targets, as staff look them up."""

import base64

from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import Code, Refusal
from vetka.domain.targets import Target, TargetKey
from vetka.reading.paging import Listing
from vetka.site import Site
from vetka.store import moves, targets


def all_targets(site: Site, actor: Actor, commentable_type: str | None) -> list[tuple[Target, list[str]]]:
    """By name, each with its old names."""
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        aliases = moves.aliases(tx)
        wanted = (target for target in moves.every(tx) if commentable_type in (None, target.commentable_type))
        return [(target, aliases.get(target.id, [])) for target in wanted]


def list_targets(site: Site, actor: Actor, prefix: str, cursor: str | None, limit: int) -> Listing[Target]:
    """The targets whose `TYPE:ID` starts with `prefix`, by name."""
    actor.require(Permission.VIEW)
    try:
        after = base64.b64decode(cursor or "", altchars=b"-_", validate=True).decode()
        if "\0" in after:
            raise ValueError("no name holds a NUL")
    except ValueError:
        raise Refusal(Code.CURSOR_INVALID) from None
    with site.db.read() as tx:
        rows = targets.page(tx, prefix, after, limit + 1)
    if len(rows) <= limit:
        return Listing(rows, None)
    return Listing(rows[:limit], base64.urlsafe_b64encode(str(rows[limit - 1].key).encode()).decode())


def get_target(site: Site, actor: Actor, key: TargetKey) -> Target:
    actor.require(Permission.VIEW)
    with site.db.peek() as tx:
        if target := targets.find(tx, key):
            return target
    raise Refusal(Code.TARGET_NOT_FOUND)
