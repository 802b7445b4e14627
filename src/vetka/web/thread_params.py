"""Query parameters that name a thread, or some of its comments."""

from typing import Annotated
from uuid import UUID

from fastapi import Depends, Query

from vetka.domain.targets import TargetKey, target_key
from vetka.web.call import CurrentCall
from vetka.web.json_api import CommentableId, CommentableType


async def _thread_key(
    call: CurrentCall, commentable_type: CommentableType, commentable_id: CommentableId
) -> TargetKey:
    call.commentable_type = commentable_type
    return target_key(commentable_type, commentable_id)


ThreadKey = Annotated[TargetKey, Depends(_thread_key)]
CommentIds = Annotated[list[UUID], Query(alias="id", min_length=1, max_length=100)]
