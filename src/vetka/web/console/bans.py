"""Bans and word lists."""

from dataclasses import dataclass

from pydantic import TypeAdapter
from starlette.responses import Response

from vetka.actions import bans, word_lists
from vetka.domain.actors import Permission
from vetka.domain.errors import N_
from vetka.reading.admin import list_bans
from vetka.reading.queue import get_comment
from vetka.store.bans import BanKind
from vetka.web.console.page import PAGE_SIZE, Page
from vetka.web.console.routing import Routes
from vetka.web.json_api import comment_id

routes = Routes()


@dataclass
class _BanForm:
    kind: BanKind
    comment: str | None = None
    value: str | None = None
    days: int | None = None
    mark_as_spam: bool = False

    @property
    def whom(self) -> bans.Whom:
        return bans.Whom(self.kind, self.comment, self.value)


_BAN_FORM = TypeAdapter(_BanForm)


@routes.page("/bans", Permission.VIEW)
def ban_list(page: Page) -> Response:
    return page.render("bans.html", listing=list_bans(page.site, page.actor, page["cursor"], PAGE_SIZE))


@routes.page("/bans/new", Permission.MODERATE)
@routes.action("/bans/new", Permission.MODERATE, retry=ban_list)  # a typed address stays out of URLs
def preview(page: Page) -> Response:
    form = page.parse(_BAN_FORM)
    found = bans.preview_ban(page.site, page.actor, form.whom)
    row = get_comment(page.site, page.actor, comment_id(form.comment)) if form.comment else None
    return page.render("ban.html", form=form, preview=found, row=row)


@routes.action("/bans", Permission.MODERATE)
def ban(page: Page) -> Response:
    form = page.parse(_BAN_FORM)
    _, marking = bans.ban(page.site, page.actor, form.whom, days=form.days, mark_as_spam=form.mark_as_spam)
    text = page.say(N_("The ban is in force."))
    if form.mark_as_spam:
        text += " " + page.say(N_("Marked as spam: %(count)d."), count=marking.changed)
    return page.redirect(page.back, text, undo=marking.id if marking.changed else None)


@routes.action("/bans/lift", Permission.MODERATE)
def lift(page: Page) -> Response:
    bans.lift_ban(page.site, page.actor, page["id"])
    return page.redirect("/bans", page.say(N_("The ban is lifted.")))


@routes.page("/words", Permission.VIEW)
def words(page: Page) -> Response:
    return page.render("words.html", lists=word_lists.word_lists(page.site, page.actor))


@routes.action("/words", Permission.MODERATE, retry=words)
def save_words(page: Page) -> Response:
    given = {name: page[name].splitlines() for name in word_lists.NAMES if name in page.fields}
    word_lists.set_word_lists(page.site, page.actor, given)
    return page.redirect("/words", page.say(N_("Saved.")))
