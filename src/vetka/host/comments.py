"""What a Python host can do without HTTP."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from markupsafe import Markup

from vetka.actions.authors import AuthorDetails, put_authors
from vetka.actions.settings import change_settings
from vetka.actions.targets import TargetDetails, register_targets
from vetka.config import Config
from vetka.domain.actors import OPERATOR, Role, User
from vetka.domain.cursors import Sort
from vetka.domain.errors import Code, Refusal, SetupError
from vetka.domain.fields import refusing_invalid
from vetka.domain.settings import ALL_TYPES
from vetka.domain.targets import TargetStatus, target_key
from vetka.hooks import Hooks
from vetka.host.answers import clean_user, cleaning
from vetka.reading.threads import read_counts
from vetka.site import Site
from vetka.store.migrations import migrate
from vetka.telemetry import log
from vetka.web.block import render_block


class TargetFields(TypedDict, total=False):
    status: TargetStatus
    title: str | None
    url: str | None
    owner_email: str | None
    closed: bool


class AuthorFields(TypedDict, total=False):
    display_name: str
    email: str | None
    email_verified: bool


class Comments:
    """Its methods block and are thread-safe, and a wrong argument raises `Refusal`.

    An id is anything whose `str()` is the id: text, an integer or a UUID.
    """

    def __init__(self, site: Site) -> None:
        self._site = site

    def register_target(
        self, commentable_type: str, target_id: object, **fields: Unpack[TargetFields]
    ) -> None:
        """Add a target or change it. A field that is left out keeps its value."""
        self.register_targets(commentable_type, [(target_id, fields)])

    def register_targets(self, commentable_type: str, targets: Iterable[tuple[object, TargetFields]]) -> int:
        """Any number of `(id, fields)`, committed in batches. Returns how many there were."""
        items = (
            (target_key(commentable_type, str(name)), _checked(TargetDetails, fields))
            for name, fields in targets
        )
        return register_targets(self._site, OPERATOR, items)["read"]

    def update_author(self, user_id: object, **fields: Unpack[AuthorFields]) -> None:
        """A new name shows on the user's old comments at once."""
        put_authors(self._site, OPERATOR, [(str(user_id), _checked(AuthorDetails, fields))])

    def configure(self, commentable_type: str = ALL_TYPES, /, **settings: object) -> None:
        """Change run-time settings, for the whole site or for one type."""
        change_settings(self._site, OPERATOR, settings, commentable_type)

    def count(self, commentable_type: str, target_id: object) -> int:
        return self.counts(commentable_type, [target_id])[target_id]

    def counts[Id](self, commentable_type: str, target_ids: Iterable[Id]) -> dict[Id, int]:
        """The approved comments of each target, in a fixed number of queries."""
        keys = {name: target_key(commentable_type, str(name)) for name in target_ids}
        totals, _ = read_counts(self._site, commentable_type, keys.values())
        return {name: totals[key] for name, key in keys.items()}

    def render_block(
        self,
        commentable_type: str,
        target_id: object,
        *,
        language: str | None = None,
        sort: Sort = "oldest",
        viewer: User | None = None,
        sign_in_url: str = "",
    ) -> Markup:
        """The thread and its form, as safe HTML. It is empty where the public may see no thread.

        With `viewer` the form asks for no guest details, so the result is for that reader alone.
        """
        if not (base_url := self._base_url()):
            raise SetupError("Set public_url (VETKA_PUBLIC_URL) to the address at which Vetka is served.")
        try:
            return render_block(
                self._site,
                target_key(commentable_type, str(target_id)),
                base_url=base_url,
                language=language,
                sort=sort,
                viewer_name=viewer.name if viewer else "",
                sign_in_url=sign_in_url,
            )
        except Refusal as refusal:
            if refusal.code is Code.TARGET_NOT_FOUND:
                return Markup()
            raise

    def user_token(self, user: User, *, role: Role | None = None, seconds: int = 3600) -> str:
        """A JWT that signs `user` in to the block and the APIs. It needs `jwt_secret`."""
        from vetka.auth.host_jwt import mint  # only hosts with JWTs pay for PyJWT

        return mint(self._site, clean_user(user), role=role, seconds=seconds)

    def close(self) -> None:
        """Close the idle database connections. Later calls open new ones."""
        self._site.db.close()

    def _base_url(self) -> str:
        return self._site.config.base_url


def connect(**config: Any) -> Comments:
    """Open the database of a `vetka serve` that runs alongside. Hooks could not reach that process.

    Keywords are the `VETKA_*` variables in lower case, and take precedence over them.
    """
    if "hooks" in config:
        raise SetupError("Hooks need create_app. Beside `vetka serve`, use register_target and a webhook.")
    return Comments(open_site(None, config))


def open_site(hooks: Hooks | None, config: Mapping[str, Any]) -> Site:
    loaded = Config.load(**config)
    site = Site(loaded, hooks and cleaning(hooks, loaded.base_url))
    if migrate(site.db):
        log.warning("database_created", location=site.db.driver.location)
    site.db.close()  # the host may fork next, and a connection must not cross a fork
    return site


def _checked(model: type[TargetDetails | AuthorDetails], fields: Mapping[str, object]) -> dict[str, Any]:
    with refusing_invalid():
        return model.model_validate(fields).model_dump(exclude_unset=True)
