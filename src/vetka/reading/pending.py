"""A thread's pending comments, for staff in the block: of their authors, only the names."""

from vetka.auth.block_staff import in_place
from vetka.domain.actors import Actor, Permission
from vetka.domain.nodes import Node
from vetka.domain.targets import TargetKey
from vetka.reading.block import Excerpt, shown_by_id
from vetka.reading.queue import with_context
from vetka.reading.threads import open_thread
from vetka.site import Site
from vetka.store import queue

PAGE_SIZE = 50


def read_pending(site: Site, actor: Actor, key: TargetKey) -> tuple[Excerpt, int]:
    """The oldest as a flat list, with those that they answer, and the number of all."""
    in_place(actor).require(Permission.VIEW)
    with open_thread(site, key) as (tx, thread):
        view = Excerpt.of(thread)
        wanted = queue.Filter(status="pending", target_id=thread.target.id)
        rows = with_context(tx, queue.page(tx, wanted, None, PAGE_SIZE, oldest=True))
        view.nodes = [Node.for_author(row.comment, row.name) for row in rows]
        view.answered = shown_by_id(tx, {node.answered_id for node in view.nodes if node.answered_id})
        return view, queue.count(tx, wanted)
