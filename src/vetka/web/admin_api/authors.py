"""The host's users."""

from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, Field
from starlette.responses import Response

from vetka.actions.authors import AuthorDetails, put_authors
from vetka.domain.errors import Code
from vetka.domain.fields import Subject
from vetka.reading import admin
from vetka.store.authors import Author
from vetka.web.admin_api import admin_router
from vetka.web.call import CurrentCall
from vetka.web.identity import Syncer, Viewer
from vetka.web.json_api import Form, One, one
from vetka.web.problems import errors

router = admin_router("/authors")

UserId = Annotated[Subject, Path(alias="id", examples=["42"])]


class AdminAuthor(BaseModel):
    id: str
    display_name: str
    email: str | None
    email_verified: bool


class AuthorItem(AuthorDetails):
    id: Subject | int


class AuthorItems(Form):
    items: list[AuthorItem] = Field(max_length=1000)


def _json(author: Author) -> dict[str, object]:
    fields = author.subject, author.name, author.email, author.email_verified
    return dict(zip(AdminAuthor.model_fields, fields, strict=True))


@router.post("/bulk", summary="Add or update up to 1,000 authors", response_model=One[list[AdminAuthor]])
async def put_many_authors(call: CurrentCall, actor: Syncer, form: AuthorItems) -> Response:
    items = [(str(item.id), item.model_dump(exclude_unset=True)) for item in form.items]
    return one(list(map(_json, await call.write(put_authors, call.site, actor, items))))


@router.get(
    "/{id:path}", summary="Read an author", response_model=One[AdminAuthor], responses=errors(Code.NOT_FOUND)
)
async def get_author(call: CurrentCall, actor: Viewer, user_id: UserId) -> Response:
    return one(_json(await call.read(admin.get_author, call.site, actor, user_id)))


@router.put("/{id:path}", summary="Add or update an author", response_model=One[AdminAuthor])
async def put_one_author(call: CurrentCall, actor: Syncer, user_id: UserId, form: AuthorDetails) -> Response:
    [author] = await call.write(
        put_authors, call.site, actor, [(user_id, form.model_dump(exclude_unset=True))]
    )
    return one(_json(author))
