"""The audit log's codes as words. One that is not known here, from another release, is shown as it is."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from vetka.domain.errors import N_
from vetka.store.audit import Entry
from vetka.web.console.setting_labels import GROUPS
from vetka.web.console.wording import BAN_KINDS, LANGUAGES, QUEUES, ROLES

ACTIONS = {
    "comment.approved": N_("Comment approved"),
    "comment.rejected": N_("Comment rejected"),
    "comment.deleted": N_("Comment deleted"),
    "comment.pending": N_("Comment returned to the queue"),
    "comment.pinned": N_("Comment pinned"),
    "comment.unpinned": N_("Comment unpinned"),
    "report.open": N_("Report reopened"),
    "report.resolved": N_("Report resolved"),
    "report.dismissed": N_("Report dismissed"),
    "ban.created": N_("Ban imposed"),
    "ban.lifted": N_("Ban lifted"),
    "word_list.changed": N_("Word list changed"),
    "setting.changed": N_("Setting changed"),
    "target.closed": N_("Discussion closed"),
    "target.reopened": N_("Discussion reopened"),
    "target.moved": N_("Discussion moved"),
    "target.merged": N_("Discussion merged into another"),
    "account.added": N_("Team member added"),
    "account.removed": N_("Team member removed"),
    "account.role": N_("Role changed"),
    "account.password": N_("Password changed"),
    "token.created": N_("API token created"),
    "token.revoked": N_("API token revoked"),
    "delivery.retry": N_("Delivery queued again"),
    "delivery.discard": N_("Delivery discarded"),
    "privacy.forgot": N_("Personal data erased"),
    "retention.purged": N_("Rejected comments purged"),
    "doctor.repaired": N_("Database repaired"),
    "import": N_("Comments imported"),
    "restore.started": N_("Restore started"),
    "restore.finished": N_("Restore finished"),
}

_ACTORS = {"operator": N_("Operator"), "guest": N_("Guest")}
_SUBJECTS: dict[str, Mapping[str, str]] = {
    "setting": {key: label for group in GROUPS.values() for key, (label, _) in group.items()},
    "word_list": {"hold": N_("Hold for moderation"), "block": N_("Reject as spam")},
}
_ABOUT_THE_SITE = ("privacy", "retention", "doctor")
_ABOUT_AN_ID = ("comment", "report", "ban", "account", "token", "delivery", "restore")

_DETAILS = {
    "previous": N_("previous status: %(value)s"),
    "is_spam": N_("marked as spam"),
    "role": N_("role: %(value)s"),
    "kind": N_("kind: %(value)s"),
    "days": N_("days: %(value)s"),
    "entries": N_("entries: %(value)s"),
    "commentable_type": N_("page type: %(value)s"),
    "value": N_("now: %(value)s"),
    "to": N_("new name: %(value)s"),
    "count": N_("in all: %(value)s"),
    "comments": N_("comments: %(value)s"),
    "anonymised": N_("comments: %(value)s"),
    "created": N_("new: %(value)s"),
    "updated": N_("updated: %(value)s"),
    "codes": N_("problems: %(value)s"),
}
_VALUES: dict[str, Mapping[Any, str]] = {"previous": QUEUES, "role": ROLES, "kind": BAN_KINDS}

Translate = Callable[[str], str]


class Line(NamedTuple):
    actor: str
    action: str
    subject: str
    comment_id: str | None
    details: str
    created_at: int


def worded(entry: Entry, names: Mapping[str, str], translate: Translate) -> Line:
    """`names` holds the people and tokens that still have one, by their labels in the log."""
    topic = entry.action.partition(".")[0]
    return Line(
        names.get(entry.actor) or _word(_ACTORS, entry.actor, translate),
        _word(ACTIONS, entry.action, translate),
        _subject(topic, entry.subject, names, translate),
        entry.subject if topic in ("comment", "report") else None,
        ", ".join(_details(entry.detail, translate)),
        entry.created_at,
    )


def _subject(topic: str, subject: str, names: Mapping[str, str], translate: Translate) -> str:
    if topic in _ABOUT_THE_SITE or (topic, subject) == ("delivery", "all"):
        return ""
    if topic in _ABOUT_AN_ID:
        return names.get(f"staff:{subject}") or names.get(f"token:{subject}") or f"…{subject[-6:]}"
    return _word(_SUBJECTS.get(topic, {}), subject, translate)


def _details(detail: Mapping[str, Any], translate: Translate) -> Iterator[str]:
    for name, value in detail.items():
        if name == "value":
            shown = _setting_value(value, translate)
        elif name in _DETAILS and value:
            plain = " ".join(value) if isinstance(value, list) else str(value)
            shown = _word(_VALUES.get(name, {}), plain, translate)
        else:
            continue
        yield translate(_DETAILS[name]) % {"value": shown}


def _setting_value(value: object, translate: Translate) -> str:
    if value is None:
        return translate(N_("Inherited"))
    if isinstance(value, bool):
        return translate(N_("On") if value else N_("Off"))
    return LANGUAGES.get(str(value), str(value))


def _word(words: Mapping[Any, str], code: str, translate: Translate) -> str:
    return translate(words[code]) if code in words else code
