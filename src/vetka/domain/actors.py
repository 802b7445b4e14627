"""Who is asking, and what they may do."""

from dataclasses import dataclass, field
from enum import StrEnum

from vetka.domain.errors import Code, Refusal

HOST = "host"
"""The issuer of the host site's own users, whom `user_id` names in the API and the CLI."""

MAX_NAME_LENGTH = 100


class Permission(StrEnum):
    VIEW = "comments.view"
    MODERATE = "comments.moderate"
    MANAGE = "comments.manage"
    SYNC = "comments.sync"  # write targets and authors
    METRICS = "comments.metrics"


class Role(StrEnum):
    ADMIN = "admin"
    STUDIO = "studio"
    MANAGER = "manager"
    EDITOR = "editor"
    HOST = "host"
    METRICS = "metrics"


STAFF_ROLES = (Role.ADMIN, Role.STUDIO, Role.MANAGER, Role.EDITOR)

_GRANTS: dict[Role | None, frozenset[Permission]] = {
    Role.ADMIN: frozenset(Permission),
    Role.STUDIO: frozenset(Permission),
    Role.MANAGER: frozenset({Permission.VIEW, Permission.MODERATE, Permission.METRICS}),
    Role.EDITOR: frozenset({Permission.VIEW, Permission.METRICS}),
    Role.HOST: frozenset({Permission.SYNC}),
    Role.METRICS: frozenset({Permission.METRICS}),
    None: frozenset(),
}


@dataclass(frozen=True, slots=True)
class User:
    """A signed-in person, as their credential describes them at the time `issued_at`."""

    subject: str
    name: str
    email: str | None = None
    email_verified: bool = False
    issuer: str = HOST
    issued_at: int | None = None

    @property
    def key(self) -> str:
        return f"{self.issuer}:{self.subject}"


@dataclass(frozen=True, slots=True)
class Actor:
    """With no user and no role, a guest."""

    user: User | None = None
    role: Role | None = None
    network: str | None = None
    """The keyed hash of the network address. `address` and `user_agent` are for spam filters alone."""
    guest_id: str | None = None
    """Set for a guest who has shown a valid author token."""
    address: str | None = field(default=None, repr=False)
    user_agent: str | None = field(default=None, repr=False)
    confined: bool = False
    """Staff whose token a host's page holds. They keep their mark, and have none of their permissions."""

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF_ROLES

    @property
    def is_machine(self) -> bool:
        """A token for syncing or metrics. It may not comment, report or vote."""
        return self.role is not None and not self.is_staff

    @property
    def label(self) -> str:
        """How the audit log names this actor."""
        if self.user:
            return self.user.key
        return "operator" if self.role else "guest"

    @property
    def sender(self) -> str:
        """What rate limits count by: the user, or for a guest the network address."""
        return self.user.key if self.user else f"network:{self.network}"

    def can(self, permission: Permission) -> bool:
        return not self.confined and permission in _GRANTS[self.role]

    def require(self, permission: Permission) -> None:
        if not self.can(permission):
            raise Refusal(Code.FORBIDDEN if self.user or self.role else Code.UNAUTHENTICATED)


OPERATOR = Actor(role=Role.ADMIN)
"""Whoever can open the database anyway: the CLI, a background job or a Python host."""
