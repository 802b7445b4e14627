"""Finds or creates the target of each of a source's threads."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from vetka.actions.unit import Unit
from vetka.domain.targets import URL, Target, TargetKey
from vetka.importing.placing import Page
from vetka.importing.staging import Stage
from vetka.store import imports, targets
from vetka.store.sql import Tx


class Home(NamedTuple):
    origin: int
    target: Target
    is_known: bool
    """Whether any of this origin's comments can be here already."""
    held: bool
    """The target is public and the source's post was not, so its comments must not be published."""
    other_origins: list[int]
    """What else was imported into this target. It may be the same thread under its old address."""


class Homes:
    def __init__(self, tx: Tx, stage: Stage, *, dry_run: bool) -> None:
        self.diverted: dict[TargetKey, TargetKey] = {}
        """Where threads went that would now go elsewhere, by that other target."""
        self._stage = stage
        self._dry_run = dry_run
        self._aliases = defaultdict(list)
        for alias_id, target_id in imports.aliases(tx):
            self._aliases[target_id].append(alias_id)

    def find(self, unit: Unit, threads: Collection[int]) -> dict[int, Home]:
        """Asked again for every batch, since a thread may be moved while an import runs."""
        tx = unit.tx
        destinations = {thread: self._stage.destination(thread) for thread in threads}
        by_key = targets.find_many(tx, {each.target for each in destinations.values()})
        earlier = imports.targets_of(tx, {each.origin for each in destinations.values()})
        by_id = targets.by_ids(tx, set(earlier.values())) | {each.id: each for each in by_key.values()}
        others = self._other_origins(tx, by_id)
        missing: dict[TargetKey, Target] = {}
        for origin, key, page in destinations.values():
            if origin not in earlier and key not in by_key and key not in missing:
                missing[key] = _new_target(key, page, unit.now)
        by_key |= missing if self._dry_run else self._create(unit, missing.values())
        homes, added = {}, {}
        for thread, destination in destinations.items():
            origin, key, page = destination
            if origin in earlier:
                target = by_id[earlier[origin]]
                if target != by_key.get(key):
                    self.diverted[key] = target.key
            else:
                target = by_key[key]
                added[origin] = target.id
            held = page.unpublished and target.is_published
            homes[thread] = Home(origin, target, origin in earlier, held, others.get(target.id, []))
        if not self._dry_run:
            imports.add_threads(tx, added)
        return homes

    def _other_origins(self, tx: Tx, target_ids: Collection[int]) -> dict[int, list[int]]:
        real = {
            each: target_id
            for target_id in target_ids
            for each in (target_id, *self._aliases.get(target_id, ()))
        }
        others = defaultdict(list)
        for origin, target_id in imports.origins_of(tx, real):
            if not self._stage.has_origin(origin):
                others[real[target_id]].append(origin)
        return others

    def _create(self, unit: Unit, new: Collection[Target]) -> dict[TargetKey, Target]:
        created = targets.create_many(unit.tx, new)
        for target in created.values():
            unit.touch(target.id)
        return created


def _new_target(key: TargetKey, page: Page, now: int) -> Target:
    status = "unpublished" if page.unpublished else "published"
    # A page's id is its address. The old spelling would go stale when the site moves.
    url = None if key.type == URL else page.url
    return Target(0, *key, status, page.title, url, closed=page.closed, opened_at=now)
