"""Jinja environments that escape and translate."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from vetka.i18n import translations


def new_environment(package: str, locale: str) -> Environment:
    """For the `templates` folder of `package`. Everything but `.txt` is escaped. Callers keep the result."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=select_autoescape(disabled_extensions=("txt",), default=True),
        extensions=["jinja2.ext.i18n"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.install_gettext_translations(translations(locale), newstyle=True)  # type: ignore[attr-defined]
    environment.globals["locale"] = locale
    return environment


_plain_environment = cache(new_environment)


def render_template(package: str, template: str, locale: str, **values: object) -> str:
    """For a package whose templates need no filters or globals of their own."""
    return _plain_environment(package, locale).get_template(template).render(values)
