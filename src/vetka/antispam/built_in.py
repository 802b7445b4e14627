"""The built-in filter: word lists, links, repeats across pages, and the learned model."""

from vetka.antispam.features import features_of, without_site
from vetka.antispam.links import find_links
from vetka.antispam.model import SURE_ABOVE, SUSPECT_ABOVE, Model
from vetka.antispam.word_list import WordList
from vetka.domain import clock
from vetka.domain.search import fold
from vetka.domain.settings import Settings
from vetka.domain.spam import PASS, Candidate, Verdict
from vetka.site import Site
from vetka.store import spam, spam_examples, targets
from vetka.store.sql import Tx

REPEAT_WINDOW = clock.DAY
MIN_REPEAT_BYTES = 30
"""Many people write "Thank you!" on many pages. Bytes allow for scripts that say more with a character."""
MIN_EXAMPLES_TO_REJECT = 30
"""Of each class. Until then the model can hold a comment, but not reject it."""


class BuiltInFilter:
    """One for each site. It keeps the lists and the model in memory, and reloads whichever has changed."""

    def __init__(self, site: Site) -> None:
        self._lists = 0, WordList(()), WordList(())
        self._learned: tuple[int, Model | None, int] = 0, None, 0

    def check(self, tx: Tx, settings: Settings, candidate: Candidate) -> Verdict:
        marks = spam.marks(tx)
        return (
            self._by_words(tx, marks.word_lists, candidate)
            | _by_links(candidate, settings.spam_max_links)
            | _by_repeats(tx, candidate)
            | self._by_model(tx, marks.model, candidate)
        )

    def _by_words(self, tx: Tx, version: int, candidate: Candidate) -> Verdict:
        if self._lists[0] != version:
            lists = spam.word_lists(tx)
            self._lists = version, WordList(lists["block"]), WordList(lists["hold"])
        _, blocked, held = self._lists
        text = f"{candidate.name}\n{candidate.body}"
        if entry := blocked.first_match(text):
            return Verdict("spam", (f"blocked_word:{entry}",))
        if entry := held.first_match(text):
            return Verdict("hold", (f"held_word:{entry}",))
        return PASS

    def _by_model(self, tx: Tx, version: int, candidate: Candidate) -> Verdict:
        if self._learned[0] != version:
            stored = spam_examples.model(tx)
            self._learned = (
                (version, Model.from_bytes(stored[1]), stored[0]) if stored else (version, None, 0)
            )
        _, model, smaller_class = self._learned
        if model is None:
            return PASS
        features = features_of(candidate.body)
        if (score := model.score(features)) <= SUSPECT_ABOVE:
            return PASS
        # Where only spam has had links so far, the first honest one must still reach a moderator.
        is_sure = score > SURE_ABOVE and model.score(without_site(features)) > SURE_ABOVE
        if is_sure and smaller_class >= MIN_EXAMPLES_TO_REJECT:
            return Verdict("spam", ("model_sure",))
        return Verdict("hold", ("model_suspects",))


def _by_links(candidate: Candidate, allowed: int) -> Verdict:
    count = len(find_links(fold(f"{candidate.name} {candidate.body}")))
    return Verdict("hold", (f"links:{count}",)) if count > allowed else PASS


def _by_repeats(tx: Tx, candidate: Candidate) -> Verdict:
    if len(candidate.body.encode()) < MIN_REPEAT_BYTES:
        return PASS
    if elsewhere := spam.targets_with_text(tx, candidate.text_hash, clock.now() - REPEAT_WINDOW):
        here = targets.find(tx, candidate.target)
        if here is None or elsewhere != {here.id}:
            return Verdict("hold", ("repeated",))
    return PASS
