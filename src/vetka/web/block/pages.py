"""The block as whole pages and plain forms, for readers without JavaScript."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.responses import HTMLResponse, RedirectResponse, Response

from vetka.actions.reports import REPORTED, report
from vetka.actions.submit import AWAITING_MODERATION, Submission
from vetka.domain.actors import Actor
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.fields import refusing_invalid
from vetka.domain.targets import TargetKey, target_key
from vetka.i18n import translations
from vetka.reading.block import Part, read_excerpt
from vetka.site import Site
from vetka.web.answers import HTML, Public, View
from vetka.web.block.props import Props, Typed
from vetka.web.block.query import Short, ThreadPart
from vetka.web.block.render import render, render_props
from vetka.web.cache import publish
from vetka.web.call import Call, call_of, form_fields
from vetka.web.comments_api import CommentForm, ReportForm
from vetka.web.identity import identify
from vetka.web.json_api import comment_id
from vetka.web.origins import require_known_origin
from vetka.web.problems import as_refusal, refusal_headers, refusal_locale
from vetka.web.submitting import submit_in_lane
from vetka.web.thread_params import ThreadKey

Notice = Literal["", "pending", "reported"]

_NOTICES = {"pending": AWAITING_MODERATION, "reported": REPORTED}
_PARENT_GONE = N_("The comment that you were answering is gone. You can post your text as a new comment.")
_TYPED = ("body", "guest_name", "guest_email", "parent_id", "comment_id", "reason")


class PageReportForm(ReportForm):
    commentable_type: str
    commentable_id: str
    comment_id: str


class PageRoute(APIRoute):
    """Answers a failure with a page, which gives back whatever was typed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_page(request: Request) -> Response:
            try:
                return await handle(request)
            except Exception as error:
                return await _refusal_page(request, as_refusal(error))

        return handle_page


router = APIRouter(prefix="/embed", route_class=PageRoute)


def page_headers(site: Site, *, scripts: bool = False) -> dict[str, str]:
    framers = " ".join(["'self'", *sorted(site.config.allowed_origins)])
    policy = "default-src 'none'; img-src data:; style-src 'self'; form-action 'self'; base-uri 'none'"
    if scripts:
        policy += "; script-src 'self'; connect-src 'self'"
    return {"Content-Security-Policy": f"{policy}; frame-ancestors {framers}"}


@router.get("/page")
async def block_page(
    request: Request,
    key: ThreadKey,
    part: ThreadPart,
    notice: Notice = "",
    reply_to: Short = "",
    report: Short = "",
) -> Response:
    call = call_of(request)
    if not (reply_to or report):
        return await publish(call, _render_page, key, part, notice)
    # A form differs for a reader whom the host's cookie signs in, so this page is not shared.
    typed = Typed(parent_id=reply_to, comment_id=report)
    props = await _form_props(request, key, typed)
    if props.view.focus is None or props.view.focus.is_placeholder:
        raise Refusal(Code.COMMENT_NOT_FOUND)
    return HTMLResponse(render_props("page.html", props), headers=page_headers(call.site))


def _render_page(view: View, key: TargetKey, part: Part, notice: Notice) -> Public:
    excerpt, stamp = read_excerpt(view.site, key, part)
    missing = (part.comment or part.parent_id) and excerpt.focus is None
    message = _NOTICES.get(notice) or (Code.COMMENT_NOT_FOUND.message if missing else "")
    said = message and view.translator(excerpt.settings)(message)
    props = Props(
        excerpt,
        view.root,
        view.locale(excerpt.settings),
        view.site.config,
        part,
        notice=said,
        standalone=True,
    )
    return Public(render_props("page.html", props).encode(), stamp, HTML, page_headers(view.site))


@router.post("/comments")
async def block_submit(request: Request) -> Response:
    call = call_of(request)
    actor, form = await _posted(request, CommentForm)
    key = target_key(form.commentable_type, form.commentable_id)
    submission = Submission(
        key, form.body, form.parent_id, form.guest_name, form.guest_email, form.subject, locale=call.language
    )
    node = (await submit_in_lane(call, actor, submission)).node
    if node.status == "approved":
        return _see_page(call, key, f"#comment-{node.id}", comment=node.id)
    return _see_page(call, key, comment=node.parent_id, notice="pending")


@router.post("/report")
async def block_report(request: Request) -> Response:
    call = call_of(request)
    actor, form = await _posted(request, PageReportForm)
    key = target_key(form.commentable_type, form.commentable_id)
    stored = await call.write_public(report, call.site, actor, comment_id(form.comment_id), form.reason)
    return _see_page(call, key, comment=stored.comment_id, notice="reported")


async def _posted[Model: BaseModel](request: Request, model: type[Model]) -> tuple[Actor, Model]:
    call = call_of(request)
    fields = await form_fields(request)
    call.commentable_type = fields.get("commentable_type", "")
    require_known_origin(call)
    actor = await identify(request)
    with refusing_invalid():
        return actor, model.model_validate(fields)


def _see_page(call: Call, key: TargetKey, anchor: str = "", **params: str | None) -> Response:
    named = {"commentable_type": key.type, "commentable_id": key.id, "lang": call.language, **params}
    query = urlencode({name: value for name, value in named.items() if value})
    return RedirectResponse(f"{call.root}/embed/page?{query}{anchor}", 303)


async def _form_props(request: Request, key: TargetKey, typed: Typed) -> Props:
    """A page that shows the comment being answered or reported, and then the form."""
    call = call_of(request)
    user = (await identify(request)).user
    part = Part(comment=typed.parent_id or typed.comment_id)
    excerpt, _ = await call.read_public(read_excerpt, call.site, key, part)
    if focus := excerpt.focus:
        focus.replies, excerpt.focus_has_more = [], focus.reply_count > 0
    name = user.name if user else ""
    return Props(
        excerpt,
        call.root,
        await call.locale(),
        call.site.config,
        part,
        typed,
        standalone=True,
        viewer_name=name,
    )


async def _refusal_page(request: Request, refusal: Refusal) -> Response:
    call = call_of(request)
    locale = await refusal_locale(call, refusal)
    translate = translations(locale).gettext
    fields = await form_fields(request) if request.method == "POST" else {}
    sentences = [sentence for each in refusal.field_errors(translate).values() for sentence in each]
    typed = Typed(
        **{name: fields.get(name, "").replace("\r\n", "\n") for name in _TYPED},
        error=" ".join(sentences) or refusal.detail(translate),
        fault=next(iter(refusal.fields), "body"),
    )
    html = None
    # After these, the same form can be corrected and sent again. After the others there is no form.
    if fields and refusal.status in (409, 422):
        if refusal.code is Code.PARENT_NOT_FOUND:
            typed = typed._replace(parent_id="", error=translate(_PARENT_GONE), fault="body")
        with suppress(Refusal):
            key = target_key(fields.get("commentable_type", ""), fields.get("commentable_id", ""))
            props = await _form_props(request, key, typed)
            html = render_props("page.html", props) if props.view.is_open or typed.comment_id else None
    html = html or render("refused.html", locale, typed=typed, base=call.root)
    return HTMLResponse(html, refusal.status, refusal_headers(refusal) | page_headers(call.site))
