"""A person's data, and retention."""

from starlette.responses import Response

from vetka.actions.privacy.forget import forget
from vetka.actions.privacy.purge import purge
from vetka.domain.actors import Permission
from vetka.domain.errors import N_
from vetka.domain.people import Selector
from vetka.reading.personal import export_person
from vetka.web.console.page import Page
from vetka.web.console.routing import Routes
from vetka.web.json_api import json_response

routes = Routes()


@routes.page("/privacy", Permission.MANAGE)
def privacy(page: Page) -> Response:
    return page.render("privacy.html", forgotten=None)


@routes.action("/privacy/export", Permission.MANAGE, retry=privacy)
def export(page: Page) -> Response:
    response = json_response(export_person(page.site, page.actor, _selector(page)))
    response.headers["Content-Disposition"] = 'attachment; filename="personal-data.json"'
    return response


@routes.action("/privacy/forget", Permission.MANAGE, retry=privacy)
def forget_person(page: Page) -> Response:
    wipe_text, dry_run = bool(page["wipe_text"]), not page["confirmed"]
    done = forget(page.site, page.actor, _selector(page), wipe_text=wipe_text, dry_run=dry_run)
    if not dry_run:
        return page.render("privacy.html", forgotten=done)
    found = N_(
        "Accounts: %(accounts)d. Comments: %(comments)d. Texts that stay because others replied: %(kept)d. "
        "This cannot be undone."
    )
    text = page.say(found, accounts=done.accounts, comments=done.comments, kept=len(done.kept))
    return page.confirm(page.say(N_("Forget this person?")), text, N_("Forget"))


@routes.action("/privacy/purge", Permission.MANAGE)
def purge_rejected(page: Page) -> Response:
    done = purge(page.site, page.actor, all_spam=bool(page["all_spam"]), dry_run=not page["confirmed"])
    if done.dry_run:
        text = N_("Comments that will lose their text and their author: %(count)d. This cannot be undone.")
        return page.confirm(page.say(N_("Purge now?")), page.say(text, count=done.anonymised), N_("Purge"))
    return page.redirect("/privacy", page.say(N_("Purged: %(count)d."), count=done.anonymised))


def _selector(page: Page) -> Selector:
    return Selector.of(page["user_id"], page["email"], *page["comment"].split())
