from itertools import count

from tests.support.api import ARTICLE
from vetka.domain.spam import describe_reasons
from vetka.store import comments

OTHER = ("article", "2")

_guests = count(1)


def filtering(api):
    """Publish whatever the filter passes."""
    api.open_up(ARTICLE, OTHER)
    api.configure(spam_filter_enabled=True)
    return api


def stored(api, comment_id):
    with api.site.db.peek() as tx:
        return comments.get(tx, comment_id)


def fate(api, comment_id):
    row = api.row(comment_id)
    return "spam" if row["is_spam"] else row["status"]


def reasons(api, comment_id, translate=str):
    return describe_reasons(stored(api, comment_id).held_reasons, translate)


def from_new_guest(api, text, **fields):
    return api.comment(text, guest_email=f"guest{next(_guests)}@example.org", **fields)
