"""The limit on how often readers may download or erase their own data."""

from vetka.actions.unit import Unit, perform
from vetka.domain import clock
from vetka.domain.actors import Actor
from vetka.domain.errors import Code, Refusal
from vetka.site import Site


def count_own_request(site: Site, actor: Actor) -> None:
    """Both requests are heavy. Staff and machines are managed in the console instead."""
    if actor.role:
        raise Refusal(Code.FORBIDDEN)

    def count(unit: Unit) -> None:
        unit.throttle("own data", actor.sender, 10, clock.HOUR)
        unit.throttle("own data", f"network:{actor.network}", 20, clock.HOUR)  # accounts cost nothing

    perform(site, count)
