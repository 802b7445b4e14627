"""Retrying and discarding dead letters."""

from collections.abc import Callable, Collection

from vetka.actions.unit import Unit, perform
from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import N_, Code, Refusal
from vetka.site import Site
from vetka.store import dead_letters
from vetka.store.sql import Tx


def retry(site: Site, actor: Actor, ids: Collection[str] | None) -> int:
    """Give these dead letters, or with None all, a fresh set of attempts. Returns their number."""
    if ids is None:
        return _change_all(site, actor, "delivery.retry", dead_letters.retry_some)
    return _change(site, actor, "delivery.retry", ids, lambda tx: dead_letters.retry(tx, ids, clock.now()))


def discard(site: Site, actor: Actor, ids: Collection[str] | None) -> int:
    if ids is None:
        return _change_all(site, actor, "delivery.discard", dead_letters.discard_some)
    return _change(site, actor, "delivery.discard", ids, lambda tx: dead_letters.discard(tx, ids))


def in_batches(site: Site, step: Callable[[Tx], int]) -> int:
    """Repeat a write of up to `dead_letters.BATCH` rows until none is left."""
    total = count = site.db.write(step)
    while count == dead_letters.BATCH:
        total += (count := site.db.write(step))
    return total


def _change(site: Site, actor: Actor, action: str, ids: Collection[str], change: Callable[[Tx], int]) -> int:
    actor.require(Permission.MANAGE)

    def store(unit: Unit) -> int:
        if change(unit.tx) != len(set(ids)):
            raise Refusal(Code.NOT_FOUND, N_("There is no such failed delivery."))
        for job_id in set(ids):
            unit.audit(actor, action, job_id)
        return len(set(ids))

    return perform(site, store)


def _change_all(site: Site, actor: Actor, action: str, step: Callable[[Tx, int], int]) -> int:
    actor.require(Permission.MANAGE)
    now = clock.now()
    if count := in_batches(site, lambda tx: step(tx, now)):
        perform(site, lambda unit: unit.audit(actor, action, "all", count=count))
    return count
