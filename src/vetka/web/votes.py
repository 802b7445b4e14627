"""Readers' votes and moderators' pins."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel
from starlette.responses import Response

from vetka.actions.pins import MAX_PINNED, set_pinned
from vetka.actions.votes import set_vote
from vetka.domain.errors import Code
from vetka.reading.votes import read_voted
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import CurrentActor, Moderator
from vetka.web.json_api import CommentId, One, comment_id, json_router, one
from vetka.web.problems import errors

_votes = json_router("/api/v1/comments", "Comments")
_pins = admin_router("/comments")

CommentIds = Annotated[list[UUID], Query(alias="id", min_length=1, max_length=100)]

_VOTE_ERRORS = errors(Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.COMMENT_NOT_FOUND, Code.RATE_LIMITED)


class Vote(BaseModel):
    votes: int
    voted: bool


class Pin(BaseModel):
    pinned: bool


@_votes.put("/{id}/vote", summary="Vote for a comment", response_model=One[Vote], responses=_VOTE_ERRORS)
async def cast_vote(call: CurrentCall, actor: CurrentActor, raw_id: CommentId) -> Response:
    votes = await call.write(set_vote, call.site, actor, comment_id(raw_id), voted=True)
    return one({"votes": votes, "voted": True})


@_votes.delete("/{id}/vote", summary="Take a vote back", response_model=One[Vote], responses=_VOTE_ERRORS)
async def remove_vote(call: CurrentCall, actor: CurrentActor, raw_id: CommentId) -> Response:
    votes = await call.write(set_vote, call.site, actor, comment_id(raw_id), voted=False)
    return one({"votes": votes, "voted": False})


@_votes.get(
    "/voted",
    summary="Find which of up to 100 comments one has voted for",
    response_model=One[list[str]],
    responses=errors(Code.UNAUTHENTICATED, Code.VALIDATION_ERROR),
)
async def list_voted(call: CurrentCall, actor: CurrentActor, ids: CommentIds) -> Response:
    return one(await call.read(read_voted, call.site, actor, map(str, ids)))


@_pins.put(
    "/{id}/pin",
    summary="Pin a comment",
    description=f"A thread can have up to {MAX_PINNED} pinned comments.",
    response_model=One[Pin],
    responses=errors(Code.COMMENT_NOT_FOUND),
)
async def pin_comment(call: CurrentCall, actor: Moderator, raw_id: CommentId) -> Response:
    await call.write(set_pinned, call.site, actor, comment_id(raw_id), pinned=True)
    return one({"pinned": True})


@_pins.delete(
    "/{id}/pin", summary="Unpin a comment", response_model=One[Pin], responses=errors(Code.COMMENT_NOT_FOUND)
)
async def unpin_comment(call: CurrentCall, actor: Moderator, raw_id: CommentId) -> Response:
    await call.write(set_pinned, call.site, actor, comment_id(raw_id), pinned=False)
    return one({"pinned": False})


router = APIRouter()
router.include_router(_votes)
router.include_router(_pins)
