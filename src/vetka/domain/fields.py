"""Checked field types that forms, settings and configuration share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from vetka.domain.errors import N_, NOT_AN_ADDRESS, REQUIRED, Code, Refusal
from vetka.domain.text import MAX_ADDRESS_LENGTH, clean_name, is_plain_address

_LINK = re.compile(r"https?://[^\s\x00-\x1f\x7f<>\"/][^\s\x00-\x1f\x7f<>\"]*", re.IGNORECASE)

_ID_BRANCHES = ("str", "constrained-str", "int")
"""Pydantic adds these to the location of an id that may be a text or a number."""
_NOT_AN_OBJECT = N_("Send a well-formed JSON object, as application/json.")

_MESSAGES = {
    "missing": REQUIRED,
    "extra_forbidden": N_("There is no such field."),
    "string_too_long": N_("This text is too long."),
    "string_too_short": REQUIRED,
    "too_long": N_("This list has too many items."),
    "greater_than_equal": N_("This number is too small."),
    "less_than_equal": N_("This number is too large."),
    "literal_error": N_("This is not one of the allowed values."),
    "bool_type": N_("Give true or false."),
    "int_type": N_("Give a whole number."),
    "int_parsing": N_("Give a whole number."),
    "string_type": N_("Give a text."),
    "model_attributes_type": _NOT_AN_OBJECT,
    "dict_type": _NOT_AN_OBJECT,
}


def _email(text: str) -> str:
    if not is_plain_address(text.strip()):
        raise ValueError(NOT_AN_ADDRESS)
    return text.strip()


def _link(text: str) -> str:
    if not _LINK.fullmatch(text):
        raise ValueError(N_("Give a full http or https address."))
    return text


def _name(text: str) -> str:
    if not (name := clean_name(text)):
        raise ValueError(REQUIRED)
    return name


Email = Annotated[
    str, Field(max_length=MAX_ADDRESS_LENGTH, examples=["name@example.org"]), AfterValidator(_email)
]
Link = Annotated[str, Field(max_length=2000, examples=["https://example.org/"]), AfterValidator(_link)]
Name = Annotated[str, Field(max_length=255), AfterValidator(_name)]
Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]*$")]
"""Text that is safe to look up: PostgreSQL refuses a NUL even as a parameter."""
Subject = Annotated[Line, Field(min_length=1, max_length=255)]
"""A user's id at its issuer."""
BLANK_AS_NONE = BeforeValidator(lambda value: None if value == "" else value)
"""For an optional field that a host fills from a column of its own, where "" means none."""


class Form(BaseModel):
    """A request body. An unknown field is refused, and no value is converted from another type."""

    model_config = ConfigDict(extra="forbid", strict=True)


def refusal_for(errors: ValidationError | list[ErrorDetails], *, skip: int = 0) -> Refusal:
    """Pydantic's findings as our own sentences. `skip` drops the leading parts of each location."""
    found = errors.errors() if isinstance(errors, ValidationError) else errors
    fields: dict[str, str] = {}
    for error in found[:20]:
        fields.setdefault(_field(error, skip), _sentence(error))
    return Refusal(Code.VALIDATION_ERROR, fields=fields)


@contextmanager
def refusing_invalid() -> Iterator[None]:
    """Turns a failed validation in its block into a `Refusal`."""
    try:
        yield
    except ValidationError as error:
        raise refusal_for(error) from None


def _field(error: ErrorDetails, skip: int) -> str:
    place = error["loc"][skip:] or error["loc"]
    if place and place[-1] in _ID_BRANCHES and error["type"] != "extra_forbidden":
        place = place[:-1]
    return ".".join(map(str, place))[:100]


def _sentence(error: ErrorDetails) -> str:
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    return _MESSAGES.get(error["type"], N_("This value is not valid."))
