"""Adding, changing and removing staff accounts, and the link that creates the first."""

import secrets
from dataclasses import dataclass, field

from vetka.actions.unit import Unit, perform
from vetka.auth.accounts import ISSUER, check_password
from vetka.auth.api_tokens import digest
from vetka.auth.passwords import hash_password
from vetka.domain import clock
from vetka.domain.actors import MAX_NAME_LENGTH, OPERATOR, STAFF_ROLES, Actor, Permission, Role
from vetka.domain.comments import email_key
from vetka.domain.errors import N_, NAME_TOO_LONG, NOT_AN_ADDRESS, Code, Refusal, invalid
from vetka.domain.ids import new_id
from vetka.domain.text import clean_name, is_plain_address
from vetka.site import Site
from vetka.store import accounts
from vetka.store.accounts import Account
from vetka.store.sql import Tx

_SET_UP = "set-up:"
_DEFAULT_NAME = "Moderator"  # a name shows on public replies, so it is never made from the address


@dataclass(frozen=True)
class Newcomer:
    email: str
    password: str = field(repr=False)
    role: str = Role.ADMIN
    name: str | None = None


def add_account(site: Site, actor: Actor, newcomer: Newcomer) -> Account:
    actor.require(Permission.MANAGE)
    account = _account_for(newcomer)
    return perform(site, lambda unit: _add(unit, actor, account))


def new_set_up_link(site: Site) -> str | None:
    """While there is no account: a link that creates the first, good for a day."""
    secret = secrets.token_urlsafe(24)

    def store(unit: Unit) -> str | None:
        if accounts.every(unit.tx):
            return None
        accounts.add_session(unit.tx, _SET_UP + digest(secret), None, unit.now, clock.DAY)
        return f"{site.config.base_url}/admin/set-up?key={secret}"

    return perform(site, store)


def check_set_up_link(site: Site, secret: str) -> None:
    with site.db.peek() as tx:
        _require_link(tx, secret)


def _require_link(tx: Tx, secret: str) -> None:
    if not accounts.session(tx, _SET_UP + digest(secret), clock.now())[0]:
        raise Refusal(Code.FORBIDDEN, N_("This set-up link has been used or has expired."))


def set_up(site: Site, secret: str, newcomer: Newcomer) -> Account:
    check_set_up_link(site, secret)  # before the hash, which a stranger must not be able to order
    account = _account_for(newcomer)

    def store(unit: Unit) -> Account:
        _require_link(unit.tx, secret)
        return _add(unit, OPERATOR, account)

    return perform(site, store)


def set_password(site: Site, actor: Actor, email: str, password: str) -> Account:
    """Every session of the account ends."""
    actor.require(Permission.MANAGE)
    return _replace_password(site, actor, email, password)


def change_own_password(site: Site, actor: Actor, current: str, password: str) -> Account:
    with site.db.peek() as tx:
        account = accounts.get(tx, own_account_id(actor) or "")
    if account is None:
        raise Refusal(Code.FORBIDDEN)
    try:
        check_password(site, account.email, current, actor.network)
    except Refusal as refusal:
        if refusal.code is Code.UNAUTHENTICATED:
            raise invalid("current", N_("This is not your current password.")) from None
        raise
    return _replace_password(site, actor, account.email, password)


def set_role(site: Site, actor: Actor, email: str, role: str) -> None:
    actor.require(Permission.MANAGE)

    def store(unit: Unit) -> None:
        account = _someone_else(unit, actor, email)
        accounts.save(unit.tx, account._replace(role=_staff_role(role)))
        unit.audit(actor, "account.role", account.id, role=role)

    perform(site, store)


def remove_account(site: Site, actor: Actor, email: str) -> None:
    actor.require(Permission.MANAGE)

    def remove(unit: Unit) -> None:
        account = _someone_else(unit, actor, email)
        accounts.remove(unit.tx, account.id)
        unit.audit(actor, "account.removed", account.id)

    perform(site, remove)


def own_account_id(actor: Actor) -> str | None:
    return actor.user.subject if actor.user and actor.user.issuer == ISSUER else None


def _account_for(newcomer: Newcomer) -> Account:
    email, name = email_key(newcomer.email), clean_name(newcomer.name or "") or _DEFAULT_NAME
    if not is_plain_address(email):
        raise invalid("email", NOT_AN_ADDRESS)
    if len(name) > MAX_NAME_LENGTH:
        raise invalid("name", NAME_TOO_LONG)
    now = clock.now()
    return Account(
        new_id(now), email, name, _staff_role(newcomer.role), now, hash_password(newcomer.password)
    )


def _staff_role(role: str) -> str:
    if role not in STAFF_ROLES:
        raise invalid("role", N_("An account's role is admin, studio, manager or editor."))
    return str(role)


def _add(unit: Unit, actor: Actor, account: Account) -> Account:
    if accounts.find(unit.tx, account.email):
        raise invalid("email", N_("There is already an account with this address."))
    accounts.add(unit.tx, account)
    accounts.end_sessions_starting(unit.tx, _SET_UP)
    unit.audit(actor, "account.added", account.id, role=account.role)
    return account


def _replace_password(site: Site, actor: Actor, email: str, password: str) -> Account:
    password_hash = hash_password(password)

    def store(unit: Unit) -> Account:
        account = _existing(unit, email)._replace(password_hash=password_hash)
        accounts.save(unit.tx, account)
        accounts.end_sessions(unit.tx, account.id)
        unit.audit(actor, "account.password", account.id)
        return account

    return perform(site, store)


def _existing(unit: Unit, email: str) -> Account:
    if account := accounts.find(unit.tx, email_key(email)):
        return account
    raise Refusal(Code.NOT_FOUND, N_("There is no account with this address."))


def _someone_else(unit: Unit, actor: Actor, email: str) -> Account:
    """So the last administrator cannot lock everyone out."""
    account = _existing(unit, email)
    if account.id == own_account_id(actor):
        raise Refusal(Code.VALIDATION_ERROR, N_("Ask another administrator to change your own account."))
    return account
