"""This package's templates."""

from functools import cache

from jinja2 import Environment

from vetka.i18n.templates import new_environment


def render(template: str, locale: str, **values: object) -> str:
    return _environment(locale).get_template(template).render(values)


@cache
def _environment(locale: str) -> Environment:
    return new_environment(__package__, locale)
