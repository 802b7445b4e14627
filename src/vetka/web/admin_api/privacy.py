"""A person's data."""

from typing import Any

from pydantic import Field
from starlette.responses import Response

from vetka.actions.privacy.forget import Forgotten, forget
from vetka.domain.actors import HOST
from vetka.domain.errors import Code
from vetka.domain.fields import Line, Subject
from vetka.domain.people import Selector
from vetka.reading.personal import export_person
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Manager
from vetka.web.json_api import Form, One, one
from vetka.web.problems import errors

router = admin_router("/privacy")


class PersonForm(Form):
    """Give at least one of `user_id`, `email` and `comment_id`. They add up."""

    user_id: Subject | int | None = Field(None, examples=["42"])
    issuer: Line = Field(HOST, max_length=2000, description="Who signed `user_id` in, if not the host.")
    email: str | None = Field(None, max_length=320, examples=["name@example.org"])
    comment_id: str | None = Field(None, description="Stands for whoever wrote it.")

    def selector(self) -> Selector:
        return Selector.of(self.user_id, self.email, self.comment_id or "", issuer=self.issuer)


class ForgetForm(PersonForm):
    wipe_text: bool = Field(False, description="Delete the comments that have replies too.")
    dry_run: bool = False


@router.post(
    "/export",
    summary="All that is held on a person",
    response_model=One[dict[str, list[dict[str, Any]]]],
    responses=errors(Code.COMMENT_NOT_FOUND),
)
async def export_person_data(call: CurrentCall, actor: Manager, form: PersonForm) -> Response:
    return one(await call.read(export_person, call.site, actor, form.selector()))


@router.post(
    "/forget",
    summary="Erase a person",
    response_model=One[Forgotten],
    responses=errors(Code.COMMENT_NOT_FOUND),
)
async def forget_person(call: CurrentCall, actor: Manager, form: ForgetForm) -> Response:
    selector = form.selector()
    return one(
        await call.write(forget, call.site, actor, selector, wipe_text=form.wipe_text, dry_run=form.dry_run)
    )
