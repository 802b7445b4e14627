"""Links to a thread and to a comment, for what is read away from the page: feeds, mail and the like."""

from urllib.parse import urlencode

from vetka.domain.targets import Target, TargetKey


def thread_query(key: TargetKey) -> str:
    return urlencode({"commentable_type": key.type, "commentable_id": key.id})


def page_link(base_url: str, target: Target) -> str:
    """The host's page, or ours where the host has not said which that is."""
    return (target.link or f"{base_url}/embed/page?{thread_query(target.key)}").partition("#")[0]


def comment_link(base_url: str, target: Target, comment_id: str) -> str:
    focus = "" if target.link else f"&comment={comment_id}"
    return f"{page_link(base_url, target)}{focus}#comment-{comment_id}"
