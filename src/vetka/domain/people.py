"""How a privacy request names a person."""

from dataclasses import dataclass
from typing import Self

from vetka.domain.actors import HOST
from vetka.domain.comments import email_key
from vetka.domain.errors import N_, NOT_AN_ADDRESS, Code, Refusal, invalid
from vetka.domain.ids import parse_id


@dataclass(frozen=True)
class Selector:
    """The parts add up: whatever any of them names belongs to the person."""

    users: tuple[tuple[str, str], ...] = ()
    """Each is an issuer and a subject."""
    email_keys: tuple[str, ...] = ()
    comment_ids: tuple[str, ...] = ()
    """A comment stands for whoever wrote it."""

    @classmethod
    def of(
        cls,
        user_id: str | int | None = None,
        email: str | None = None,
        *comment_ids: str,
        issuer: str = HOST,
    ) -> Self:
        """From what was typed. Blank parts are left out, and at least one must remain."""
        subject = "" if user_id is None else str(user_id).strip()
        address = email_key(email or "")
        ids = [parse_id(text.strip()) for text in comment_ids if text.strip()]
        # An old import may hold addresses that a form would refuse, so this check is looser than a form's.
        if address and not ("@" in address and address.isprintable()):
            raise invalid("email", NOT_AN_ADDRESS)
        if not subject.isprintable():
            raise invalid("user_id", N_("This value is not valid."))
        if None in ids:
            raise Refusal(Code.COMMENT_NOT_FOUND)
        if not (subject or address or ids):
            raise Refusal(Code.VALIDATION_ERROR, N_("Give a user id, an email address or a comment's id."))
        return cls(
            users=((issuer, subject),) if subject else (),
            email_keys=(address,) if address else (),
            comment_ids=tuple(filter(None, ids)),
        )
