"""Keeping the author replica current."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field

from vetka.actions.unit import Unit, perform
from vetka.auth.api_tokens import BAD_TOKEN
from vetka.domain.actors import HOST, Actor, Permission, User
from vetka.domain.errors import N_, Code, Refusal, invalid
from vetka.domain.fields import BLANK_AS_NONE, Email, Form, Name
from vetka.site import Site
from vetka.store import authors
from vetka.store.authors import Author


class AuthorDetails(Form):
    """A field that is left out keeps its value. A new author needs a name."""

    display_name: Name = Field("", examples=["A reader"])
    email: Annotated[Email | None, BLANK_AS_NONE] = None
    email_verified: bool = False


def user_digest(site: Site, issuer: str, subject: str) -> str:
    """How the list of forgotten people names a user."""
    return site.digest("forgotten user", issuer, subject)


def address_digest(site: Site, email_key: str) -> str:
    """How the list of forgotten people names an email address."""
    return site.digest("forgotten address", email_key)


def remember(unit: Unit, user: User) -> Author:
    """The user's row. Their credential updates it only if issued after the row last changed."""
    issued_at = user.issued_at or 0
    old = authors.find(unit.tx, user.issuer, user.subject)
    if old is None:
        forgotten = authors.forgotten_at(unit.tx, [user_digest(unit.site, user.issuer, user.subject)])
        if any(issued_at <= forgotten_at for forgotten_at in forgotten.values()):
            raise Refusal(Code.UNAUTHENTICATED, BAD_TOKEN)
        fields = user.issuer, user.subject, user.name, user.email, user.email_verified
        return authors.create(unit.tx, Author(0, *fields, as_of=issued_at))
    if issued_at <= old.as_of:
        return old
    new = old._replace(name=user.name, as_of=issued_at)
    if user.email:
        new = new._replace(email=user.email, email_verified=user.email_verified)
    return _save(unit, old, new)


def put_authors(site: Site, actor: Actor, items: Iterable[tuple[str, Mapping[str, Any]]]) -> list[Author]:
    """Each item is a user's id and any of `display_name`, `email` and `email_verified`."""
    actor.require(Permission.SYNC)
    return perform(site, lambda unit: [_put(unit, subject, details) for subject, details in items])


def _put(unit: Unit, subject: str, details: Mapping[str, Any]) -> Author:
    old = authors.find(unit.tx, HOST, subject)
    base = old or Author(0, HOST, subject, "", None, email_verified=False, as_of=0)
    email = details.get("email", base.email)
    verified = details.get("email_verified", base.email_verified and email == base.email)
    name = details.get("display_name", base.name)
    if not name:
        raise invalid("display_name", N_("Author %(id)s is new, and needs a name."), id=subject)
    # The host's clock may run ahead of ours, and a token that we have already seen must not undo this.
    as_of = max(unit.now, base.as_of)
    new = base._replace(name=name, email=email, email_verified=bool(email and verified), as_of=as_of)
    return _save(unit, old, new) if old else authors.create(unit.tx, new)


def _save(unit: Unit, old: Author, new: Author) -> Author:
    authors.save(unit.tx, new)
    if new.name != old.name:
        for target_id in authors.public_threads(unit.tx, new.id):
            unit.touch(target_id)
    return new
