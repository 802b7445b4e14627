"""Every target at once, for the command line."""

from vetka.domain.actors import Actor, Permission
from vetka.domain.targets import Target
from vetka.site import Site
from vetka.store import moves


def all_targets(site: Site, actor: Actor, commentable_type: str | None) -> list[tuple[Target, list[str]]]:
    """By name, each with its old names."""
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        aliases = moves.aliases(tx)
        wanted = (target for target in moves.every(tx) if commentable_type in (None, target.commentable_type))
        return [(target, aliases.get(target.id, [])) for target in wanted]
