"""The console's names for things, and how it writes numbers and times."""

from collections.abc import Callable
from functools import partial
from typing import Any

from vetka.domain import clock
from vetka.domain.actors import HOST, STAFF_ROLES, Permission, Role
from vetka.domain.errors import N_
from vetka.domain.nodes import display_name
from vetka.domain.spam import describe_reasons
from vetka.i18n import translations
from vetka.reading.queue import StaffComment
from vetka.store.tallies import queue_of

NAVIGATION = (
    ("", N_("Comments"), Permission.VIEW),
    ("/overview", N_("Overview"), Permission.VIEW),
    ("/targets", N_("Pages"), Permission.VIEW),
    ("/bans", N_("Bans"), Permission.VIEW),
    ("/words", N_("Word lists"), Permission.VIEW),
    ("/settings", N_("Settings"), Permission.VIEW),
    ("/staff", N_("Team"), Permission.MANAGE),
    ("/tokens", N_("API tokens"), Permission.MANAGE),
    ("/privacy", N_("Personal data"), Permission.MANAGE),
    ("/deliveries", N_("Failed deliveries"), Permission.VIEW),
    ("/audit", N_("Audit log"), Permission.VIEW),
)

QUEUES = {
    "pending": N_("Pending"),
    "reported": N_("Reported"),
    "approved": N_("Approved"),
    "rejected": N_("Rejected"),
    "spam": N_("Spam"),
    "deleted": N_("Deleted"),
    "all": N_("All"),
}
EMPTY_QUEUES = {
    "pending": N_("No comments are awaiting moderation"),
    "reported": N_("No open reports"),
    "approved": N_("Nothing has been approved yet"),
    "rejected": N_("Nothing has been rejected"),
    "spam": N_("No spam"),
    "deleted": N_("Nothing has been deleted"),
    "all": N_("No comments yet"),
}

DECISIONS = {"approve": N_("Approve"), "reject": N_("Reject"), "spam": N_("Spam"), "delete": N_("Delete")}
OUTCOMES = {"approve": "approved", "reject": "rejected", "spam": "spam", "delete": "deleted"}

ROLES = {
    Role.ADMIN: N_("Administrator"),
    Role.STUDIO: N_("Studio"),
    Role.MANAGER: N_("Manager"),
    Role.EDITOR: N_("Editor"),
    Role.HOST: N_("Host site"),
    Role.METRICS: N_("Metrics"),
}
ACCOUNT_ROLES = {role: ROLES[role] for role in STAFF_ROLES}

BAN_KINDS = {"user": N_("User"), "email": N_("Guest's address"), "network": N_("Network address")}
BAN_LENGTHS = {
    "": N_("Until lifted"),
    "1": N_("A day"),
    "7": N_("A week"),
    "30": N_("30 days"),
    "365": N_("A year"),
}

ORDERS = {"newest": N_("Newest first"), "oldest": N_("Oldest first")}

_ON_OR_OFF = {"on": N_("On"), "off": N_("Off")}
SWITCH = {"on": {"": N_("Inherited: on"), **_ON_OR_OFF}, "off": {"": N_("Inherited: off"), **_ON_OR_OFF}}
LANGUAGES = {"en": "English", "ru": "Русский"}
LANGUAGES_OR_INHERITED = {"": N_("Inherited"), **LANGUAGES}

TARGET_STATUSES = {
    "draft": N_("Draft"),
    "unpublished": N_("Unpublished"),
    "archived": N_("Archived"),
    "deleted": N_("Deleted"),
}

KEYS = (
    (("j", "k"), N_("Next or previous comment")),
    (("a",), N_("Approve")),
    (("r",), N_("Reject")),
    (("s",), N_("Mark as spam")),
    (("d",), N_("Delete")),
    (("c",), N_("Reply; Ctrl+Enter sends it")),
    (("z",), N_("Undo")),
    (("e", "i"), N_("Resolve or dismiss its reports")),
    (("p",), N_("Pin or unpin")),
    (("b",), N_("Ban the author")),
    (("x", "X"), N_("Select one, or the whole page")),
    (("A", "R", "S", "D"), N_("Decide on the selection")),
    (("m",), N_("Act on all matches")),
    (("1–7",), N_("Go to a queue")),
    (("n",), N_("Next page")),
    (("/",), N_("Search")),
)

_UNITS = (
    (clock.DAY, N_("%(count)d d")),
    (clock.HOUR, N_("%(count)d h")),
    (clock.MINUTE, N_("%(count)d min")),
)


def author_filter(row: StaffComment) -> str | None:
    """What to type into the author filter to find this comment's author."""
    if author := row.author:
        return author.subject if author.issuer == HOST else f"{author.issuer}:{author.subject}"
    return row.comment.guest_email_key


def filters(locale: str) -> dict[str, Callable[..., Any]]:
    translate = translations(locale).gettext
    separator = "," if locale == "en" else "\N{NO-BREAK SPACE}"

    def age(at: int) -> str:
        waited = max(clock.now() - at, 0)
        unit, message = next((each for each in _UNITS if waited >= 2 * each[0]), _UNITS[-1])
        return translate(message) % {"count": waited // unit}

    return {
        "number": lambda count: f"{count:,}".replace(",", separator),
        "percent": "{:.0%}".format,
        "age": age,
        "iso": clock.rfc3339,
        "utc": lambda at: f"{clock.to_datetime(at):%Y-%m-%d %H:%M} UTC",
        "queue": queue_of,
        "reasons": partial(describe_reasons, translate=translate),
        "author": lambda row: display_name(row.name, translate),
    }
