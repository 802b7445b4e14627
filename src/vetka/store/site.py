"""The site's one row, its settings, and the versions that say whether a cached answer still holds."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

import orjson
from sqlalchemy import delete, select, update

from vetka.domain.targets import TargetKey
from vetka.store.sql import Row, Statement, Tx, insertion, one_of, param
from vetka.store.tables.comments import targets
from vetka.store.tables.site import settings, site
from vetka.store.targets import NAMED, RESOLVED, THE_SITE

_SECRET = Statement(select(site.c.secret_key))
_SETTINGS_VERSION = Statement(select(site.c.settings_version))
_NEXT_VERSION = Statement(update(site).values(version=site.c.version + 1).returning(site.c.version))
_MARK_SETTINGS = Statement(
    update(site).values(version=site.c.version + 1, settings_version=site.c.version + 1)
)
_SETTINGS = Statement(select(settings))
_ADD_SETTING = insertion(settings)
_DROP_SETTINGS = Statement(
    delete(settings).where(settings.c.commentable_type == param("type"), one_of(settings.c.key, "keys"))
)
VERSIONS = Statement(
    select(site.c.version, site.c.settings_version, NAMED.c.name, targets.c.version)
    .select_from(site.outerjoin(NAMED, one_of(NAMED.c.name, "names")).outerjoin(targets, RESOLVED))
    .where(THE_SITE)
)


def secret_key(tx: Tx) -> str:
    return str(tx.value(_SECRET))


def settings_version(tx: Tx) -> int:
    return int(tx.value(_SETTINGS_VERSION))


def next_version(tx: Tx) -> int:
    return int(tx.value(_NEXT_VERSION))


def expire_everything(tx: Tx) -> None:
    """Make every worker read its settings again, and drop all of its cached answers."""
    tx.run(_MARK_SETTINGS)


def stored_settings(tx: Tx) -> dict[str, dict[str, object]]:
    by_type: dict[str, dict[str, object]] = {}
    for commentable_type, key, value in tx.rows(_SETTINGS):
        by_type.setdefault(commentable_type, {})[key] = orjson.loads(value)
    return by_type


def save_settings(tx: Tx, commentable_type: str, values: Mapping[str, object]) -> None:
    """A value of None removes the key."""
    tx.run(_DROP_SETTINGS, type=commentable_type, keys=values)
    tx.run_many(
        _ADD_SETTING,
        (
            {"commentable_type": commentable_type, "key": key, "value": orjson.dumps(value).decode()}
            for key, value in values.items()
            if value is not None
        ),
    )
    expire_everything(tx)


class Versions(NamedTuple):
    site: int
    settings: int
    by_target: dict[str, int]

    @classmethod
    def from_rows(cls, rows: Sequence[Row]) -> Self:
        return cls(rows[0][0], rows[0][1], {name: version for _, _, name, version in rows})

    def of(self, keys: Collection[TargetKey] | None) -> int:
        """The last change to the settings or to any of these threads. None stands for all threads."""
        if keys is None:
            return self.site
        return max([self.settings, *(self.by_target.get(str(key), 0) for key in keys)])


def versions(tx: Tx, keys: Collection[TargetKey]) -> Versions:
    return Versions.from_rows(tx.rows(VERSIONS, names=map(str, keys)))
