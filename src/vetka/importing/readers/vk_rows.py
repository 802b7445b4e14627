"""Answers of VK's `widgets.getComments` and `wall.getComments`, bare or as `{url, response}`.

This source needs code: replies, attachments and names each have several shapes.
"""

import html
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import ijson  # type: ignore[import-untyped]

from vetka.importing.files import SourceFile
from vetka.importing.readers.json_rows import json_events
from vetka.importing.readers.outline import too_deep
from vetka.importing.records import MAX_NESTING, BadFile, BadRow, Row

Json = dict[str, Any]

_MAX_ANSWER_EVENTS = 1_000_000  # VK gives at most 200 comments in one answer
_MENTION = re.compile(r"\[((?:id|club|public)\d+)(?::[\w-]+)?\|([^\[\]]+)\]")
_TAG_START = re.compile(r"<(?!br\s*/?>)")
_ODD_SHAPE = (AttributeError, KeyError, TypeError, ValueError)


def read_vk(file: SourceFile, notes: list[str]) -> Iterator[Row]:
    rows = count(1)
    announced: dict[str, int] = {}
    found = 0
    for number, answer in enumerate(_answers(file), 1):
        response = _response(file, answer, number)
        try:
            yield from _authors(response)
            page = _page(answer, response)
            announced[page["url"] or page["thread"]] = (
                said if isinstance(said := response.get("count"), int) else 0
            )
        except _ODD_SHAPE:
            raise BadFile(f"Answer {number} in {file.path} does not have the shape that VK gives.") from None
        for item in response.get("posts") or response.get("items") or []:
            try:
                comments = list(_widget_post(item) if "posts" in response else _wall_comment(item))
            except _ODD_SHAPE:
                yield Row("comments", next(rows), {}, "", BadRow("ROW_INVALID", "It is not a VK comment."))
                continue
            found += 1 if "posts" in response else len(comments)
            for fields in comments:
                yield Row("comments", next(rows), page | fields)
    if (total := sum(announced.values())) > found:
        notes.append(
            f"VK counts {total} comments, and the file holds {found}. Collect the rest with `offset`."
        )


def _answers(file: SourceFile) -> Iterator[Any]:
    """Each top-level value, or each item of a top-level array."""
    builder, depth, size = ijson.ObjectBuilder(), 0, 0
    for events in json_events(file):
        for event, value in events:
            if depth == 0 and event.endswith("_array"):
                continue
            builder.event(event, value)
            depth += event.startswith("start_") - event.startswith("end_")
            size += 1
            if depth > MAX_NESTING:
                raise too_deep()
            if size > _MAX_ANSWER_EVENTS:
                raise BadFile(f"{file.path} holds a value that is too large to be one answer of VK.")
            if depth == 0:
                yield builder.value
                builder, size = ijson.ObjectBuilder(), 0


def _response(file: SourceFile, answer: Any, number: int) -> Json:
    response = answer
    while isinstance(response, dict) and "response" in response:
        response = response["response"]
    if isinstance(response, dict):
        if isinstance(response.get("posts") or response.get("items", response.get("posts")), list):
            return response
        if "error" in response:
            raise BadFile(f"Answer {number} in {file.path} is an error from VK. Collect that page again.")
    raise BadFile(
        f"Value {number} in {file.path} is no answer of VK's widgets or wall getComments. Check --source."
    )


def _page(answer: Json, response: Json) -> dict[str, str]:
    """The thread of an answer. Deleted comments do not name it, so any comment that does speaks for all."""
    page = {"url": str(answer.get("url") or ""), "title": str(answer.get("title") or ""), "thread": ""}
    for item in response.get("posts") or response.get("items") or []:
        if not isinstance(item, dict):
            continue
        link = (item.get("post_source") or {}).get("link") or {}
        page["url"] = page["url"] or str(link.get("url") or "")
        page["title"] = page["title"] or str(link.get("title") or "")
        if "items" in response and item.get("owner_id") and item.get("post_id"):
            page["thread"] = f"wall{item['owner_id']}_{item['post_id']}"
    return page


def _authors(response: Json) -> Iterator[Row]:
    for profile in response.get("profiles") or []:
        yield Row("authors", 0, {"id": str(profile["id"]), "name": _name(profile)})
    for group in response.get("groups") or []:
        yield Row("authors", 0, {"id": f"-{group['id']}", "name": _name(group)})


def _widget_post(post: Json) -> Iterator[dict[str, str]]:
    # A widget's comment is a post on its author's wall, and its number is unique only there.
    post_id = f"{post.get('to_id', post.get('from_id', ''))}_{post['id']}"
    yield _comment(post, post_id, "")
    for reply in (post.get("comments") or {}).get("replies") or []:
        yield _comment(reply, f"{post_id}_{reply.get('cid') or reply['id']}", post_id)


def _wall_comment(item: Json, parent: object = "") -> Iterator[dict[str, str]]:
    parent = item.get("reply_to_comment") or (item.get("parents_stack") or [parent])[-1]
    yield _comment(item, str(item["id"]), str(parent))
    for reply in (item.get("thread") or {}).get("items") or []:
        yield from _wall_comment(reply, item["id"])


def _comment(item: Json, external_id: str, parent: str) -> dict[str, str]:
    text = _TAG_START.sub("&lt;", item.get("text") or "")
    text = _MENTION.sub(r'<a href="https://vk.com/\1">\2</a>', text)
    return {
        "id": external_id,
        "parent": parent,
        "from": str(item.get("from_id") or item.get("uid") or ""),
        "name": _name(item.get("user") or {}),
        "date": str(item.get("date") or ""),
        "text": "<br>".join([text, *map(_attachment, item.get("attachments") or [])]),
        "status": "deleted" if item.get("deleted") else "approved",
    }


def _name(person: Json) -> str:
    return str(person.get("name") or f"{person.get('first_name', '')} {person.get('last_name', '')}")


def _attachment(attachment: Json) -> str:
    """A link to the largest picture, to the attachment's own address, or to its page on VK."""
    kind = str(attachment.get("type"))
    item = attachment.get(kind) or {}
    sizes = [
        (size.get("width", 0), size.get("url")) for size in item.get("sizes") or item.get("images") or []
    ]
    sizes += [(int(key[6:]), url) for key, url in item.items() if re.fullmatch(r"photo_\d+", key)]
    url = item.get("url") or (max(sizes)[1] if sizes and kind in ("photo", "sticker") else None)
    if not url and "owner_id" in item and "id" in item:
        url = f"https://vk.com/{kind}{item['owner_id']}_{item['id']}"
    return f'<a href="{html.escape(url or "")}">{html.escape(str(item.get("title") or kind))}</a>'
