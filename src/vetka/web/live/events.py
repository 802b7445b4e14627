"""News in the format of server-sent events. An event's id is the version that a reader resumes from."""

import orjson

from vetka.domain.live import News

END = b"event: end\ndata: {}\n\n"


def opening(version: int) -> bytes:
    return b"retry: 3000\nid: %d\n\n" % version


def heartbeat(version: int) -> bytes:
    return b": alive\nid: %d\n\n" % version


def event(news: News) -> bytes:
    if news.listed is None:
        name, data = b"reset", {}
    else:
        added = [comment_id for comment_id, approved in news.listed.items() if approved]
        removed = [comment_id for comment_id, approved in news.listed.items() if not approved]
        name, data = b"change", {"added": added, "removed": removed}
    return b"id: %d\nevent: %s\ndata: %s\n\n" % (
        news.version,
        name,
        orjson.dumps({**data, "total": news.total}),
    )
