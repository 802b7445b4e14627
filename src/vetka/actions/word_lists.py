"""The lists of words that reject a comment or hold it."""

from collections.abc import Iterable, Mapping

from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import N_, invalid
from vetka.domain.search import fold
from vetka.domain.text import clean_name
from vetka.site import Site
from vetka.store import spam
from vetka.store.spam import ListName

NAMES: tuple[ListName, ...] = ("block", "hold")
MAX_ENTRIES = 5000
MAX_ENTRY_LENGTH = 100


def word_lists(site: Site, actor: Actor) -> dict[ListName, list[str]]:
    actor.require(Permission.VIEW)
    with site.db.peek() as tx:
        return spam.word_lists(tx)


def set_word_lists(
    site: Site, actor: Actor, lists: Mapping[ListName, Iterable[str]]
) -> dict[ListName, list[str]]:
    """Replace the lists that are given, and return both. Blank and repeated entries are dropped."""
    actor.require(Permission.MODERATE)
    checked = {name: _entries(name, lines) for name, lines in lists.items()}

    def store(unit: Unit) -> dict[ListName, list[str]]:
        for name, entries in checked.items():
            spam.save_word_list(unit.tx, name, entries)
            unit.audit(actor, "word_list.changed", name, entries=len(entries))
        return spam.word_lists(unit.tx)

    return perform(site, store)


def _entries(name: ListName, lines: Iterable[str]) -> list[str]:
    entries: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        entry = clean_name(line)
        if len(entry) > MAX_ENTRY_LENGTH:
            message = N_(
                "Entry %(number)d is too long. Give one word or phrase of up to 100 characters in each."
            )
            raise invalid(name, message, number=number)
        if entry:
            entries.setdefault(fold(entry), entry)
        if len(entries) > MAX_ENTRIES:
            raise invalid(name, N_("A list can have up to 5,000 entries."))
    return list(entries.values())
