"""Looking up staff accounts."""

from collections.abc import Collection

from vetka.auth import api_tokens
from vetka.auth.accounts import ISSUER
from vetka.domain.actors import Actor, Permission
from vetka.site import Site
from vetka.store import accounts, authors, tokens
from vetka.store.accounts import Account


def list_accounts(site: Site, actor: Actor) -> list[Account]:
    actor.require(Permission.MANAGE)
    with site.db.peek() as tx:
        return accounts.every(tx)


def has_accounts(site: Site) -> bool:
    with site.db.peek() as tx:
        return bool(accounts.every(tx))


def actor_names(site: Site, actor: Actor, labels: Collection[str]) -> dict[str, str]:
    """The names behind the audit log's labels, for those that still have one."""
    actor.require(Permission.VIEW)
    with site.db.peek() as tx:
        names = {f"{ISSUER}:{account.id}": account.name for account in accounts.every(tx)}
        names |= {f"{api_tokens.ISSUER}:{token.id}": token.name for token in tokens.every(tx)}
        for issuer, _, subject in (label.partition(":") for label in labels if label not in names):
            if author := authors.find(tx, issuer, subject):
                names[f"{issuer}:{subject}"] = author.name
    return names
