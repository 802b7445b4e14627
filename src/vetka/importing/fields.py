"""The small language in which a profile says where a value comes from."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from pydantic import BaseModel, ConfigDict, Field

Getter = Callable[[dict[str, str]], str]

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_WORD_GAP = re.compile(r"[\s_-]+")


class Rule(BaseModel):
    """A field's value if it passes `only` and `except`; `value` stands in for it, or alone is a constant."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    field: str | None = None
    only: list[str] | None = None
    excluded: list[str] = Field(default=[], alias="except")
    value: str | None = None


Source = str | Rule | list[str | Rule]


@lru_cache(maxsize=4096)
def field_name(written: str) -> str:
    """The form in which names are compared, so that `Created At` and `createdAt` are `created_at`."""
    return _WORD_GAP.sub("", written).casefold()


def names_in(source: Source) -> Iterator[str]:
    """The fields that `source` reads, as the profile spells them."""
    if isinstance(source, list):
        for choice in source:
            yield from names_in(choice)
    elif isinstance(source, Rule):
        yield from names_in(source.field or [])
    else:
        yield from _PLACEHOLDER.findall(source) or [source]


def getter(source: Source) -> Getter:
    """Compiles `source` into a function from a row's fields to a trimmed value, empty if there is none."""
    if isinstance(source, list):
        return _first_of([getter(choice) for choice in source])
    if isinstance(source, Rule):
        return _by_rule(source)
    if _PLACEHOLDER.search(source):
        return _by_template(source)
    name = field_name(source)
    return lambda fields: fields.get(name, "").strip()


def _first_of(choices: list[Getter]) -> Getter:
    def get(fields: dict[str, str]) -> str:
        for choice in choices:
            if value := choice(fields):
                return value
        return ""

    return get


def _by_rule(rule: Rule) -> Getter:
    if rule.field is None:
        return lambda _: rule.value or ""
    read = getter(rule.field)
    only = rule.only and {value.casefold() for value in rule.only}
    excluded = {value.casefold() for value in rule.excluded}
    replacement = rule.value

    def get(fields: dict[str, str]) -> str:
        if not (value := read(fields)):
            return ""
        folded = value.casefold()
        if folded in excluded or (only and folded not in only):
            return ""
        return replacement or value

    return get


def _by_template(template: str) -> Getter:
    parts = {name: getter(name) for name in names_in(template)}

    def get(fields: dict[str, str]) -> str:
        values = {name: read(fields) for name, read in parts.items()}
        return _PLACEHOLDER.sub(lambda found: values[found[1]], template) if all(values.values()) else ""

    return get
