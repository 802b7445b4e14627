"""Every way in which Vetka refuses a request, in one list."""

from collections.abc import Callable, Mapping
from enum import Enum


def N_(message: str) -> str:
    """Mark a message for the catalogues. It is translated when it is shown."""
    return message


NOT_AN_ADDRESS = N_("Enter an email address such as name@example.org.")
REQUIRED = N_("This field is required.")
NAME_TOO_LONG = N_("A name can have up to 100 characters.")


class Code(Enum):
    """A member's name is the `code` of the error answer."""

    NEWS_COMMENT_CURSOR_INVALID = 400, N_("The cursor is out of date. Refresh the discussion.")
    UNAUTHENTICATED = 401, N_("Sign in to do this.")
    FORBIDDEN = 403, N_("You do not have permission to do this.")
    SUBMISSION_DISABLED = 403, N_("New comments are not being accepted right now.")
    THREAD_CLOSED = 403, N_("This discussion is closed.")
    NOT_FOUND = 404, N_("There is nothing at this address.")
    NEWS_POST_NOT_FOUND = 404, N_("Post not found.")
    TARGET_NOT_FOUND = 404, N_("This page has no discussion.")
    COMMENT_NOT_FOUND = 404, N_("This comment does not exist or has been removed.")
    METHOD_NOT_ALLOWED = 405, N_("This address does not take that method.")
    REQUEST_TIMEOUT = 408, N_("The request took too long to arrive.")
    VERSION_CONFLICT = 409, N_("Someone else has just changed this comment. Reload it and decide again.")
    COMMENT_DELETED = 409, N_("This comment has already been deleted.")
    COMMENT_DUPLICATE = 409, N_("You have already sent this comment.")
    PAYLOAD_TOO_LARGE = 413, N_("The request is larger than 256 KiB.")
    VALIDATION_ERROR = 422, N_("The request's parameters are not valid.")
    CURSOR_INVALID = 422, N_("The cursor is not valid. Start again from the first page.")
    BODY_TOO_LONG = 422, N_("The comment is too long: the limit is %(limit)d and its length is %(length)d.")
    PARENT_NOT_FOUND = 422, N_("The comment that you are replying to is no longer available.")
    IDEMPOTENCY_KEY_REUSED = 422, N_("This Idempotency-Key was already used for a different comment.")
    RATE_LIMITED = 422, N_("You are sending too often. Try again in %(seconds)d s.")
    INTERNAL_ERROR = 500, N_("Something went wrong on our side. Try again later.")

    def __init__(self, status: int, message: str) -> None:
        self.status = status
        self.message = message


class Refusal(Exception):
    """A request that cannot be granted, with a sentence for the person who made it.

    `message` replaces the code's own sentence, and `values` fill its placeholders. `fields` gives a
    sentence for each form field at fault; `field` blames one field for the main sentence.
    """

    def __init__(
        self,
        code: Code,
        message: str | None = None,
        *,
        field: str | None = None,
        fields: Mapping[str, str] | None = None,
        status: int | None = None,
        retry_after: int | None = None,
        **values: object,
    ) -> None:
        self.code = code
        self.message = message or code.message
        self.fields = {field: self.message} if field else dict(fields or {})
        self.status = status or code.status
        self.retry_after = retry_after
        self.values = values
        faults = (f"{name}: {sentence}" for name, [sentence] in self.field_errors().items())
        super().__init__(" ".join(faults) or self.detail())

    def detail(self, translate: Callable[[str], str] = str) -> str:
        return self._say(self.message, translate)

    def field_errors(self, translate: Callable[[str], str] = str) -> dict[str, list[str]]:
        return {name: [self._say(message, translate)] for name, message in self.fields.items()}

    def _say(self, message: str, translate: Callable[[str], str]) -> str:
        return translate(message) % self.values if self.values else translate(message)


class Unavailable(Refusal):
    """The database, or something else that we rely on, is away or busy. A retry may succeed."""

    def __init__(self) -> None:
        message = N_("The service is busy or unavailable. Try again in a moment.")
        super().__init__(Code.INTERNAL_ERROR, message, status=503, retry_after=1)


class SetupError(Exception):
    """A mistake by whoever runs Vetka, told in one line of English."""


def invalid(field: str, message: str, **values: object) -> Refusal:
    """One field's value is wrong."""
    return Refusal(
        Code.VALIDATION_ERROR, message, field=field, fields=None, status=None, retry_after=None, **values
    )
