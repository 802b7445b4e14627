"""The query parameters that the block's routes share."""

from typing import Annotated

from fastapi import Depends, Query

from vetka.domain.cursors import Sort
from vetka.reading.block import Part

# Each value becomes part of a cache key, so none may be long.
Short = Annotated[str, Query(max_length=200)]


async def _part(
    sort: Sort = "oldest",
    cursor: Short = "",
    parent_id: Short = "",
    comment: Short = "",
    shown: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Part:
    return Part(sort, cursor, parent_id, comment, shown)


ThreadPart = Annotated[Part, Depends(_part)]
