"""Creating and revoking API tokens."""

from vetka.actions.unit import Unit, perform
from vetka.auth import api_tokens
from vetka.domain.actors import MAX_NAME_LENGTH, Actor, Permission, Role
from vetka.domain.errors import N_, NAME_TOO_LONG, Code, Refusal, invalid
from vetka.domain.ids import new_id
from vetka.domain.text import clean_name
from vetka.site import Site
from vetka.store import tokens
from vetka.store.tokens import Token


def create_token(site: Site, actor: Actor, role: Role, name: str | None = None) -> tuple[Token, str]:
    """The token and its secret, which cannot be shown again."""
    actor.require(Permission.MANAGE)
    label = clean_name(name or "") or role.value
    if len(label) > MAX_NAME_LENGTH:
        raise invalid("name", NAME_TOO_LONG)
    secret = api_tokens.new_secret()

    def store(unit: Unit) -> Token:
        token = Token(new_id(unit.now), label, role.value, unit.now)
        tokens.add(unit.tx, token, api_tokens.digest(secret))
        unit.audit(actor, "token.created", token.id, role=token.role)
        return token

    return perform(site, store), secret


def revoke_token(site: Site, actor: Actor, which: str) -> Token:
    """`which` is a token's id, its name, or the token itself."""
    actor.require(Permission.MANAGE)

    def remove(unit: Unit) -> Token:
        itself = tokens.find(unit.tx, api_tokens.digest(which))
        matches = [
            token for token in tokens.every(unit.tx) if which in (token.id, token.name) or token == itself
        ]
        if not matches:
            raise Refusal(Code.NOT_FOUND, N_("There is no such token."))
        if len(matches) > 1:
            raise Refusal(Code.VALIDATION_ERROR, N_("Several tokens have this name. Give the id of one."))
        tokens.remove(unit.tx, matches[0].id)
        unit.audit(actor, "token.revoked", matches[0].id)
        return matches[0]

    return perform(site, remove)
