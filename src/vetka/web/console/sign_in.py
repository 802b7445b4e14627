"""Coming into the console and leaving it, and one's own password."""

from starlette.responses import Response

from vetka.actions import accounts as staff
from vetka.auth import accounts, bearer
from vetka.domain.actors import Permission
from vetka.domain.clock import SECOND
from vetka.domain.errors import N_, invalid
from vetka.reading.accounts import has_accounts
from vetka.web.console.page import SESSION_COOKIE, Page
from vetka.web.console.routing import Routes

routes = Routes()

_MAX_TOKEN_LENGTH = 3500  # it has to fit in a cookie


@routes.page("/sign-in", None)
def sign_in_form(page: Page) -> Response:
    return page.render("sign_in.html", has_accounts=has_accounts(page.site))


@routes.action("/sign-in", None, retry=sign_in_form, lane="outside")
def sign_in(page: Page) -> Response:
    account = accounts.check_password(page.site, page["email"], page["password"], page.actor.network)
    return _signed_in(page, accounts.open_session(page.site, account), page.back)


@routes.action("/enter", None, retry=sign_in_form, lane="outside", from_host=True)
def enter_with_token(page: Page) -> Response:
    """The token is checked again on each request, so the visit ends when it expires or is revoked."""
    token = page["token"].strip()
    if len(token) > _MAX_TOKEN_LENGTH:
        raise invalid("token", N_("This text is too long."))
    bearer.authenticate(page.site, token).require(Permission.VIEW)
    return _signed_in(page, accounts.open_session(page.site, None, carrying=token), page.back)


@routes.action("/sign-out", None)
def sign_out(page: Page) -> Response:
    if secret := page.request.cookies.get(SESSION_COOKIE):
        accounts.close_session(page.site, secret)
    response = page.redirect("/sign-in", page.say(N_("You have signed out.")))
    page.set_cookie(response, SESSION_COOKIE, "", 0)
    return response


@routes.page("/set-up", None)
def set_up_form(page: Page) -> Response:
    staff.check_set_up_link(page.site, page["key"])
    return page.render("set_up.html")


@routes.action("/set-up", None, retry=set_up_form, lane="outside")
def set_up(page: Page) -> Response:
    account = staff.set_up(
        page.site, page["key"], staff.Newcomer(page["email"], page["password"], name=page["name"])
    )
    return _signed_in(page, accounts.open_session(page.site, account), "")


@routes.page("/account", Permission.VIEW)
def own_account(page: Page) -> Response:
    return page.render("account.html", has_password=staff.own_account_id(page.actor) is not None)


@routes.action("/account", Permission.VIEW, retry=own_account, lane="outside")
def change_password(page: Page) -> Response:
    account = staff.change_own_password(page.site, page.actor, page["current"], page["password"])
    done = page.say(N_("The password is changed, and its other sessions have ended."))
    return _signed_in(page, accounts.open_session(page.site, account), "/account", done)


def _signed_in(page: Page, secret: str, place: str, text: str = "") -> Response:
    response = page.redirect(place, text)
    page.set_cookie(response, SESSION_COOKIE, secret, accounts.SESSION_LIFETIME // SECOND)
    return response
