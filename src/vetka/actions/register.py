"""Registering any number of targets."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from vetka.actions.batches import batches, perform_in_turn
from vetka.actions.targets import Details, put_target
from vetka.actions.unit import Unit
from vetka.domain.actors import Actor, Permission
from vetka.domain.targets import TargetKey
from vetka.site import Site
from vetka.store import targets

Items = Sequence[tuple[TargetKey, Details]]


def register_targets(site: Site, actor: Actor, items: Items) -> dict[str, int]:
    """How many were read, and of those created, updated and unchanged."""
    actor.require(Permission.SYNC)
    counts = Counter(read=len(items), created=0, updated=0, unchanged=0)
    for batch in batches(items):
        counts.update(perform_in_turn(site, partial(_register, batch)))
    return dict(counts)


def _register(items: Items, unit: Unit) -> list[str]:
    outcomes = []
    for key, details in items:
        old = targets.find(unit.tx, key)
        new = put_target(unit, key, details)
        outcomes.append("created" if old is None else "unchanged" if new == old else "updated")
    return outcomes
