"""The query parameters that the block's routes share."""

from typing import Annotated

from fastapi import Depends, Query

from vetka.domain.cursors import Sort
from vetka.domain.targets import TargetKey, target_key
from vetka.reading.block import Part
from vetka.web.call import CurrentCall

# Each value becomes part of a cache key, so none may be long.
Short = Annotated[str, Query(max_length=200)]


async def _thread(call: CurrentCall, commentable_type: str, commentable_id: str) -> TargetKey:
    call.commentable_type = commentable_type
    return target_key(commentable_type, commentable_id)


async def _part(
    sort: Sort = "oldest",
    cursor: Short = "",
    parent_id: Short = "",
    comment: Short = "",
    shown: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Part:
    return Part(sort, cursor, parent_id, comment, shown)


ThreadKey = Annotated[TargetKey, Depends(_thread)]
ThreadPart = Annotated[Part, Depends(_part)]
