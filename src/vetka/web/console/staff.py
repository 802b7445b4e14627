"""Staff accounts and API tokens."""

from dataclasses import dataclass

from pydantic import TypeAdapter
from starlette.responses import Response

from vetka.actions import accounts
from vetka.actions.tokens import create_token, revoke_token
from vetka.domain.actors import Permission, Role
from vetka.domain.errors import N_
from vetka.reading.accounts import list_accounts
from vetka.reading.admin import list_tokens
from vetka.web.console.page import Page
from vetka.web.console.routing import Routes

routes = Routes()


@dataclass
class _NewToken:
    role: Role
    name: str | None = None


_NEW_TOKEN = TypeAdapter(_NewToken)


@routes.page("/staff", Permission.MANAGE)
def staff(page: Page) -> Response:
    own_id = accounts.own_account_id(page.actor)
    return page.render("staff.html", accounts=list_accounts(page.site, page.actor), own_id=own_id)


@routes.action("/staff", Permission.MANAGE, retry=staff, lane="outside")
def add_account(page: Page) -> Response:
    newcomer = accounts.Newcomer(page["email"], page["password"], page["role"], page["name"])
    accounts.add_account(page.site, page.actor, newcomer)
    return page.redirect("/staff", page.say(N_("The account is added.")))


@routes.action("/staff/role", Permission.MANAGE)
def set_role(page: Page) -> Response:
    accounts.set_role(page.site, page.actor, page["email"], page["role"])
    return page.redirect("/staff", page.say(N_("The role is changed.")))


@routes.action("/staff/password", Permission.MANAGE, lane="outside")
def set_password(page: Page) -> Response:
    accounts.set_password(page.site, page.actor, page["email"], page["password"])
    return page.redirect(
        "/staff", page.say(N_("The password is changed, and its other sessions have ended."))
    )


@routes.action("/staff/remove", Permission.MANAGE)
def remove_account(page: Page) -> Response:
    if not page["confirmed"]:
        title = page.say(N_("Remove the account of %(email)s?"), email=page["email"])
        return page.confirm(title, page.say(N_("Its sessions end at once. Its comments stay.")), N_("Remove"))
    accounts.remove_account(page.site, page.actor, page["email"])
    return page.redirect("/staff", page.say(N_("The account is removed.")))


@routes.page("/tokens", Permission.MANAGE)
def tokens(page: Page) -> Response:
    return page.render("tokens.html", tokens=list_tokens(page.site, page.actor), secret=None)


@routes.action("/tokens", Permission.MANAGE, retry=tokens)
def add_token(page: Page) -> Response:
    form = page.parse(_NEW_TOKEN)
    secret = create_token(page.site, page.actor, form.role, form.name)[1]
    return page.render("tokens.html", tokens=list_tokens(page.site, page.actor), secret=secret)


@routes.action("/tokens/revoke", Permission.MANAGE)
def revoke(page: Page) -> Response:
    if not page["confirmed"]:
        text = page.say(N_("Whatever uses it will be refused from the next request on."))
        return page.confirm(page.say(N_("Revoke this token?")), text, N_("Revoke"))
    revoke_token(page.site, page.actor, page["id"])
    return page.redirect("/tokens", page.say(N_("The token is revoked.")))
