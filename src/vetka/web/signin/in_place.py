"""Moderation inside the block. These two routes are all that a confined staff token adds to a reader's."""

from dataclasses import replace

from fastapi import APIRouter
from starlette.responses import Response

from vetka.actions.in_place import Shown, Verdict, decide_in_place
from vetka.auth.block_staff import in_place
from vetka.domain.actors import Actor, Permission
from vetka.domain.nodes import Node
from vetka.domain.targets import TargetKey
from vetka.reading.pending import read_pending
from vetka.web.block.props import Props
from vetka.web.block.render import macro
from vetka.web.call import Call, CurrentCall
from vetka.web.identity import CurrentUser
from vetka.web.json_api import CommentId, Form, JsonRoute, comment_id, json_response
from vetka.web.signin.rendering import render
from vetka.web.thread_params import ThreadKey

router = APIRouter(prefix="/embed/moderation", route_class=JsonRoute, include_in_schema=False)


class InPlaceDecision(Form):
    seen: Shown
    status: Verdict


@router.get("")
async def pending_in_place(call: CurrentCall, actor: CurrentUser, key: ThreadKey) -> Response:
    return json_response(await call.read_public(_pending_json, call, actor, key))


@router.put("/{id}")
async def moderate_in_place(
    call: CurrentCall, actor: CurrentUser, key: ThreadKey, id_: CommentId, form: InPlaceDecision
) -> Response:
    await call.write_public(decide_in_place, call.site, actor, key, comment_id(id_), form.seen, form.status)
    return Response(status_code=204)


def _pending_json(call: Call, actor: Actor, key: TargetKey) -> dict[str, object]:
    view, total = read_pending(call.site, actor, key)
    props = Props(view, call.base_url, call.language or view.settings.default_locale)
    items = macro("tree.html", "items", props.locale)
    can_moderate = in_place(actor).can(Permission.MODERATE)
    return {
        "bar": render(
            "pending.html", props.locale, total=total, shown=len(view.nodes), can_moderate=can_moderate
        ),
        "comments": [
            {"id": node.id, "parent_id": node.parent_id, "html": str(items(props, [_alone(node)]))}
            for node in view.nodes
        ],
    }


def _alone(node: Node) -> Node:
    """Its parent may not be on show, so it always says whom it answers."""
    return replace(node, parent_id=None, reply_to_id=node.answered_id, reply_count=0)
