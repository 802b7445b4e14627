"""Reporting a comment, and dealing with the report."""

from vetka.actions.authors import remember
from vetka.actions.resolving import ask_resolvers_about, comment_in_public_thread
from vetka.actions.unit import Unit, perform
from vetka.antispam.bans import bans_on
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import N_, Code, Refusal, invalid
from vetka.domain.events import CommentReported
from vetka.domain.ids import new_id
from vetka.domain.text import clean_text
from vetka.site import Site
from vetka.store import reports
from vetka.store.reports import Report, ReportStatus

MAX_REASON_LENGTH = 500

REPORTED = N_("Thank you. A moderator will look at this comment.")


def report(site: Site, actor: Actor, comment_id: str, reason: str) -> Report:
    """A repeat gives back the person's first report, and costs nothing.

    A banned person's report is stored as dismissed, so that nobody hears of it and they cannot tell.
    """
    if actor.is_machine:
        raise Refusal(Code.FORBIDDEN)
    reason = clean_text(reason)
    if not 0 < len(reason) <= MAX_REASON_LENGTH:
        raise invalid("reason", N_("Give a reason, in up to 500 characters."))
    ask_resolvers_about(site, comment_id)
    reporter = site.digest("reporter", actor.sender)

    def store(unit: Unit) -> Report:
        comment, _, settings = comment_in_public_thread(site, unit.tx, comment_id)
        if not comment.is_approved:
            raise Refusal(Code.COMMENT_NOT_FOUND)
        if earlier := reports.by_reporter(unit.tx, comment.id, reporter):
            return earlier
        if not actor.is_staff:
            unit.throttle("report", actor.sender, settings.report_rate_limit_per_minute)
        is_banned = bool(bans_on(site, unit.tx, actor))
        new = Report(new_id(unit.now), comment.id, unit.now, "dismissed" if is_banned else "open", reason)
        reports.add(unit.tx, new, reporter, remember(unit, actor.user).id if actor.user else None)
        if not is_banned:
            unit.emit(CommentReported(comment.id, reason))
        return new

    return perform(site, store)


def set_report_status(site: Site, actor: Actor, report_id: str, status: ReportStatus) -> Report:
    actor.require(Permission.MODERATE)

    def store(unit: Unit) -> Report:
        old = reports.get(unit.tx, report_id)
        if old is None:
            raise Refusal(Code.NOT_FOUND, N_("There is no such report."))
        mark_reports(unit, actor, old.comment_id, [old.id], status)
        return old._replace(status=status)

    return perform(site, store)


def mark_reports(unit: Unit, actor: Actor, comment_id: str, ids: list[str], status: ReportStatus) -> None:
    """Give some of one comment's reports a status, each with its audit entry."""
    for report_id in ids:
        reports.set_status(unit.tx, report_id, status)
        unit.audit(actor, f"report.{status}", comment_id, report_id=report_id)
