"""What a signed-in reader can do about their own account."""

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.responses import HTMLResponse, Response

from vetka.actions.privacy.forget import forget
from vetka.actions.privacy.own_requests import count_own_request
from vetka.actions.privacy.people import oneself
from vetka.auth import bearer
from vetka.domain.errors import Code
from vetka.reading.personal import export_person
from vetka.web.call import Call, CurrentCall
from vetka.web.identity import CurrentUser
from vetka.web.json_api import One, json_router, one
from vetka.web.problems import errors
from vetka.web.signin.rendering import render

_api = json_router("/api/v1/me", "Account")

_REFUSALS = errors(Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.RATE_LIMITED)


class Erased(BaseModel):
    deleted: int = Field(description="Comments that were deleted.")
    kept: int = Field(description="Comments whose texts stay, with no author, because others replied.")


@_api.get(
    "/data",
    summary="Download one's own data",
    response_model=One[dict[str, list[object]]],
    responses=_REFUSALS,
)
async def download_own_data(call: CurrentCall, actor: CurrentUser) -> Response:
    await call.write(count_own_request, call.site, actor)
    return one(await call.read(export_person, call.site, actor, oneself(actor)))


@_api.delete("/data", summary="Erase one's own data", response_model=One[Erased], responses=_REFUSALS)
async def erase_own_data(call: CurrentCall, actor: CurrentUser) -> Response:
    await call.write(count_own_request, call.site, actor)
    done = await call.write(forget, call.site, actor, oneself(actor))
    return one({"deleted": done.deleted, "kept": len(done.kept)})


@_api.delete("/session", summary="Sign out", status_code=204)
async def sign_out(call: CurrentCall) -> Response:
    """Ends the bearer token, if it came from Vetka's sign-in. One that has already ended is no error."""
    if bearer.is_session(token := _token(call)):
        await call.write(bearer.sign_out, call.site, token)
    return Response(status_code=204)


router = APIRouter()
router.include_router(_api)


@router.get("/embed/account", include_in_schema=False)
async def account_controls(call: CurrentCall, actor: CurrentUser) -> Response:
    """Kept out of the shared block, so that guests never download them."""
    values = {"is_staff": actor.is_staff, "can_sign_out": bearer.is_session(_token(call))}
    return HTMLResponse(render("account.html", await call.locale(), **values))


def _token(call: Call) -> str:
    return (call.header("authorization") or "").partition(" ")[2].strip()
