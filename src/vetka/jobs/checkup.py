"""`vetka doctor`: the checks of the data, and those of the jobs and the configuration."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from stat import S_IRWXG, S_IRWXO
from typing import NamedTuple

from vetka.actions.doctor import examine_data, examine_storage
from vetka.actions.unit import perform
from vetka.domain import clock
from vetka.domain.actors import Actor
from vetka.domain.errors import SetupError
from vetka.domain.findings import Finding
from vetka.domain.targets import URL
from vetka.domain.urls import site_of
from vetka.jobs.registry import channels_of
from vetka.site import Site
from vetka.store import checks, dead_letters, moves
from vetka.store.drivers import Sqlite

STUCK_AFTER = clock.HOUR

_OTHERS = S_IRWXG | S_IRWXO


class Checkup(NamedTuple):
    problems: list[Finding]
    warnings: list[Finding]
    repaired: list[Finding]


def check_up(site: Site, actor: Actor, *, repair: bool = False) -> Checkup:
    """With `repair`, the problems are those that remain when the checks are run again."""
    repaired = []
    for examine in (examine_storage, examine_data):
        found = examine(site, actor)
        if repair and (mended := _repair(found)):
            repaired += mended
            found = examine(site, actor)
        if found and examine is examine_storage:
            return Checkup(found, [], repaired)
    if repair:
        repaired += _repair([_exposed_files(site)])
    if repaired:
        perform(
            site, lambda unit: unit.audit(actor, "doctor.repaired", "site", codes=[f.code for f in repaired])
        )
    found += [finding for finding in (*_jobs(site), *_configuration(site)) if finding.subjects]
    return Checkup([f for f in found if not f.is_warning], [f for f in found if f.is_warning], repaired)


def _repair(findings: list[Finding]) -> list[Finding]:
    mended = []
    for finding in findings:
        if finding.subjects and finding.repair:
            finding.repair()
            mended.append(finding)
    return mended


def _jobs(site: Site) -> Iterator[Finding]:
    with site.db.read() as tx:
        overdue = checks.overdue_jobs(tx, clock.now() - STUCK_AFTER)
        failed = [f"{each.channel}: {each.dead}" for each in dead_letters.backlogs(tx) if each.dead]
    yield Finding("JOBS_STUCK", "Jobs have been due for over an hour. Is `vetka serve` running?", overdue)
    yield Finding("JOBS_FAILED", "Deliveries were given up. See `vetka jobs dead`.", failed, is_warning=True)


def _configuration(site: Site) -> Iterator[Finding]:
    config = site.config
    try:
        channels_of(site)
    except SetupError as error:
        yield Finding("CONFIGURATION", "Notifications are set up wrongly.", [error])
    if config.smtp_url and not config.public_url:
        message = "Links in mail will lead to the bind address."
        yield Finding("PUBLIC_URL", message, ["VETKA_PUBLIC_URL is not set"], is_warning=True)
    yield _exposed_files(site)
    with site.db.read() as tx:
        hosts = {site_of(t.commentable_id) for t in moves.every(tx) if t.commentable_type == URL and t.total}
    message = "Threads are on hosts outside VETKA_SITES. Add those, or use `vetka targets rehost`."
    foreign = sorted(host for host in hosts if not config.is_our_page(f"https://{host}"))
    yield Finding("FOREIGN_HOSTS", message, foreign, is_warning=True)


def _exposed_files(site: Site) -> Finding:
    """A warning, since a backup that was copied into place is sound whatever its mode."""
    driver = site.db.driver
    files = driver.path.parent.glob(f"{driver.path.name}*") if isinstance(driver, Sqlite) else ()
    exposed = sorted(path for path in files if path.stat().st_mode & _OTHERS)
    message = "Other users of this machine may be able to read the database."
    return Finding("FILE_MODE", message, exposed, partial(_make_private, exposed), is_warning=True)


def _make_private(paths: list[Path]) -> None:
    for path in paths:
        path.chmod(path.stat().st_mode & ~_OTHERS)
