"""A user's choice of mail about one thread."""

from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions.subscriptions import choose, read_choice
from vetka.domain.errors import Code
from vetka.store.subscriptions import Mode
from vetka.web.call import CurrentCall
from vetka.web.identity import CurrentActor, CurrentUser
from vetka.web.json_api import Form, One, json_router, one
from vetka.web.problems import errors
from vetka.web.thread_params import ThreadKey

router = json_router("/api/v1/subscriptions", "Subscriptions")

_ERRORS = (Code.UNAUTHENTICATED, Code.TARGET_NOT_FOUND, Code.VALIDATION_ERROR)


class Subscription(BaseModel):
    mode: Mode
    available: bool = Field(description="Whether the site sends mail, and the caller's address is verified.")


class SubscriptionForm(Form):
    mode: Mode = Field(description="`replies` to the caller's comments, the whole `thread`, or `none`.")


@router.get(
    "",
    summary="What mail the caller gets about a thread",
    response_model=One[Subscription],
    responses=errors(*_ERRORS),
)
async def get_subscription(call: CurrentCall, actor: CurrentActor, key: ThreadKey) -> Response:
    return one((await call.read_public(read_choice, call.site, actor, key))._asdict())


@router.put(
    "",
    summary="Choose that mail, in the language of this request",
    response_model=One[Subscription],
    responses=errors(*_ERRORS, Code.FORBIDDEN, Code.RATE_LIMITED),
)
async def put_subscription(
    call: CurrentCall, actor: CurrentUser, key: ThreadKey, form: SubscriptionForm
) -> Response:
    choice = await call.write_public(choose, call.site, actor, key, form.mode, await call.locale())
    return one(choice._asdict())
