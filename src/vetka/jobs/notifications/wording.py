"""The words of notifications. They are plain text, so nothing that a visitor typed can load or run."""

import re
from collections.abc import Sequence
from dataclasses import replace
from gettext import NullTranslations
from typing import NamedTuple

from vetka.domain.notices import Notice
from vetka.domain.targets import URL
from vetka.i18n import translations
from vetka.site import Site

_SHOWN = 50
_EXCERPT = 2000
_TITLE = 100

_LINK = re.compile(r"(?:://|\bwww(?=\.))(?:(?!://)[^\s/])*", re.IGNORECASE)
_MENTION = re.compile(r"(?<![^\W_])@(?=[\w&!])")


class Message(NamedTuple):
    subject: str
    text: str


def for_staff(
    site: Site, notices: Sequence[Notice], *, shown: int = _SHOWN, excerpt: int = _EXCERPT
) -> Message:
    words = translations(notices[0].locale)
    _ = words.gettext
    # A page's title may have come with a visitor's comment.
    notices = [replace(notice, title=notice.title and disarmed(notice.title)) for notice in notices]
    # Reports come first, so that a flood of comments cannot push them out of a digest.
    ordered = sorted(notices, key=lambda notice: notice.kind != "report")
    parts = [_entry(words, notice, excerpt, inert=True) for notice in ordered[:shown]]
    parts += _the_rest(words, len(notices) - shown)
    waiting = {n.comment_id for n in notices if n.status == "pending" or n.kind == "report"}
    if waiting and site.config.base_url:
        page = f"/admin/comments/{waiting.pop()}" if len(waiting) == 1 else "/admin"
        parts.append(_("Moderate: %(link)s") % {"link": site.config.base_url + page})
    return Message(_subject(words, notices), "\n\n".join(parts))


def for_reader(notices: Sequence[Notice], locale: str, unsubscribe_link: str, *, replies: bool) -> Message:
    words = translations(locale)
    _ = words.gettext
    parts = [_entry(words, notice, _EXCERPT, inert=False) for notice in notices[:_SHOWN]]
    parts += _the_rest(words, len(notices) - _SHOWN)
    parts.append(
        "-- \n" + _("You asked for mail about this discussion. To stop it:") + f"\n{unsubscribe_link}"
    )
    return Message(_subject(words, notices, replies=replies), "\n\n".join(parts))


def disarmed(text: str) -> str:
    """Mail clients and chats make links of addresses, fetch previews of them, and ring for `@everyone`."""
    text = _LINK.sub(lambda link: link[0].replace("://", "[:]//").replace(".", "[.]"), text)
    return _MENTION.sub("[@]", text)


def _subject(words: NullTranslations, notices: Sequence[Notice], *, replies: bool = False) -> str:
    _, ngettext = words.gettext, words.ngettext
    reports = sum(notice.kind == "report" for notice in notices)
    count = len(notices) - reports
    if len(notices) == 1:
        news = _("Reported comment") if reports else _("New reply") if replies else _("New comment")
    else:
        answers = ngettext("%(count)d new reply", "%(count)d new replies", count)
        others = ngettext("%(count)d new comment", "%(count)d new comments", count)
        reported = ngettext("%(count)d new report", "%(count)d new reports", reports)
        counted = ((answers if replies else others, count), (reported, reports))
        news = ", ".join(phrase % {"count": number} for phrase, number in counted if number)
    places = {_place(notice) for notice in notices}
    return f"{news}: {places.pop()}" if len(places) == 1 else news


def _entry(words: NullTranslations, notice: Notice, excerpt: int, *, inert: bool) -> str:
    _ = words.gettext

    def typed(text: str) -> str:
        short = _shortened(text, excerpt)
        return disarmed(short) if inert else short

    name = typed(" ".join(notice.author.split()))
    values = {
        "name": _("%(name)s (guest)") % {"name": name} if notice.is_guest else name,
        "page": _place(notice),
    }
    lines = [_("%(name)s on “%(page)s”:") % values, _quoted(typed(notice.body))]
    if notice.reason:
        lines += [_("Reported, with this reason:"), _quoted(typed(notice.reason))]
    if notice.status == "pending":
        lines.append(_("It is awaiting moderation."))
    return "\n".join([*lines, notice.link] if notice.link else lines)


def _the_rest(words: NullTranslations, count: int) -> list[str]:
    return [words.gettext("And %(count)d more.") % {"count": count}] if count > 0 else []


def _place(notice: Notice) -> str:
    untitled = notice.commentable_id
    if notice.commentable_type != URL:
        untitled = f"{notice.commentable_type} {untitled}"
    return _shortened(" ".join((notice.title or untitled).split()), _TITLE)


def _quoted(text: str) -> str:
    """Every line is marked, so that a comment cannot pass for our own words."""
    return "\n".join(f"> {line}" for line in text.splitlines())


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
