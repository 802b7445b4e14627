"""Looking up staff accounts."""

from vetka.domain.actors import Actor, Permission
from vetka.site import Site
from vetka.store import accounts
from vetka.store.accounts import Account


def list_accounts(site: Site, actor: Actor) -> list[Account]:
    actor.require(Permission.MANAGE)
    with site.db.peek() as tx:
        return accounts.every(tx)


def has_accounts(site: Site) -> bool:
    with site.db.peek() as tx:
        return bool(accounts.every(tx))
