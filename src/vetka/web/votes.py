"""Readers' votes."""

from pydantic import BaseModel
from starlette.responses import Response

from vetka.actions.votes import set_vote
from vetka.domain.errors import Code
from vetka.reading.votes import read_voted
from vetka.web.call import CurrentCall
from vetka.web.identity import CurrentActor
from vetka.web.json_api import CommentId, One, comment_id, json_router, one
from vetka.web.problems import errors
from vetka.web.thread_params import CommentIds

router = json_router("/api/v1/comments", "Comments")


_VOTE_ERRORS = errors(Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.COMMENT_NOT_FOUND, Code.RATE_LIMITED)


class Vote(BaseModel):
    votes: int
    voted: bool


@router.put("/{id}/vote", summary="Vote for a comment", response_model=One[Vote], responses=_VOTE_ERRORS)
async def cast_vote(call: CurrentCall, actor: CurrentActor, raw_id: CommentId) -> Response:
    votes = await call.write_public(set_vote, call.site, actor, comment_id(raw_id), voted=True)
    return one({"votes": votes, "voted": True})


@router.delete("/{id}/vote", summary="Take a vote back", response_model=One[Vote], responses=_VOTE_ERRORS)
async def remove_vote(call: CurrentCall, actor: CurrentActor, raw_id: CommentId) -> Response:
    votes = await call.write_public(set_vote, call.site, actor, comment_id(raw_id), voted=False)
    return one({"votes": votes, "voted": False})


@router.get(
    "/voted",
    summary="Find which of up to 100 comments one has voted for",
    response_model=One[list[str]],
    responses=errors(Code.UNAUTHENTICATED, Code.VALIDATION_ERROR),
)
async def list_voted(call: CurrentCall, actor: CurrentActor, ids: CommentIds) -> Response:
    return one(await call.read(read_voted, call.site, actor, map(str, ids)))
