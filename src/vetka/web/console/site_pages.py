"""The overview, targets, failed deliveries and the audit log."""

from starlette.responses import Response

from vetka.actions import deliveries
from vetka.actions.closing import set_closed
from vetka.domain import clock
from vetka.domain.actors import Permission
from vetka.domain.errors import N_
from vetka.domain.targets import parse_target
from vetka.i18n import translations
from vetka.reading import admin, console
from vetka.reading.accounts import actor_names
from vetka.reading.deliveries import list_dead_letters
from vetka.reading.targets import list_targets
from vetka.web.console.audit_wording import worded
from vetka.web.console.page import PAGE_SIZE, Page
from vetka.web.console.routing import Routes

routes = Routes()

_CHART_DAYS = 30


@routes.page("/overview", Permission.VIEW)
def overview(page: Page) -> Response:
    found = console.read_overview(page.site, page.actor, _CHART_DAYS)
    return page.render("overview.html", overview=found, sizes=console.queue_sizes(page.site, page.actor))


@routes.page("/targets", Permission.VIEW)
def targets(page: Page) -> Response:
    prefix = page["name"].strip()
    if prefix.lower().startswith(("http://", "https://")):
        prefix = str(parse_target(prefix))
    listing = list_targets(page.site, page.actor, prefix, page["cursor"], PAGE_SIZE)
    book = admin.read_settings(page.site, page.actor)
    return page.render("targets.html", listing=listing, book=book, now=clock.now())


@routes.action("/targets/close", Permission.MANAGE)
def close_target(page: Page) -> Response:
    set_closed(page.site, page.actor, parse_target(page["name"]), closed=bool(page["closed"]))
    done = N_("This discussion is closed.") if page["closed"] else N_("This discussion is open again.")
    return page.redirect(page.back, page.say(done))


@routes.page("/deliveries", Permission.VIEW)
def failed_deliveries(page: Page) -> Response:
    listing = list_dead_letters(page.site, page.actor, page["cursor"], PAGE_SIZE)
    return page.render("deliveries.html", listing=listing)


@routes.action("/deliveries/retry", Permission.MANAGE)
def retry(page: Page) -> Response:
    count = deliveries.retry(page.site, page.actor, page.fields.getlist("id") or None)
    return page.redirect("/deliveries", page.say(N_("Queued again: %(count)d."), count=count))


@routes.action("/deliveries/discard", Permission.MANAGE)
def discard(page: Page) -> Response:
    ids = page.fields.getlist("id") or None
    if ids is None and not page["confirmed"]:
        title, text = N_("Discard all failed deliveries?"), N_("They will never be sent.")
        return page.confirm(page.say(title), page.say(text), N_("Discard"))
    count = deliveries.discard(page.site, page.actor, ids)
    return page.redirect("/deliveries", page.say(N_("Discarded: %(count)d."), count=count))


@routes.page("/audit", Permission.VIEW)
def audit(page: Page) -> Response:
    listing = admin.list_audit(page.site, page.actor, page["cursor"], PAGE_SIZE)
    names = actor_names(page.site, page.actor, {entry.actor for entry in listing.items})
    lines = [worded(entry, names, translations(page.locale).gettext) for entry in listing.items]
    return page.render("audit.html", listing=listing, lines=lines)
