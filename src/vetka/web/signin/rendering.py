"""This package's templates."""

from functools import partial

from vetka.i18n.templates import render_template

render = partial(render_template, __package__)
