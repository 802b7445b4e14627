"""Matches a moderator's list of words and phrases against a text."""

from collections import defaultdict
from collections.abc import Iterable

from vetka.domain.search import fold, split_words


class WordList:
    """Entries match whole words, in any case and with any punctuation between them.

    A final `*` matches every ending. An entry with no letter or digit, such as an emoji, matches anywhere.
    Entries are indexed by their first word, so a long list costs a submission no more than a short one.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self._phrases: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._prefix_lengths: set[int] = set()
        self._symbols: dict[str, str] = {}
        for entry in entries:
            folded = fold(entry)
            if words := split_words(folded):
                is_prefix = folded.endswith("*")
                self._phrases[words[0]].append((f" {' '.join(words)}{'' if is_prefix else ' '}", entry))
                if is_prefix:
                    self._prefix_lengths.add(len(words[0]))
            elif folded.strip():
                self._symbols[folded] = entry

    def first_match(self, text: str) -> str | None:
        """An entry that the text contains, as the moderator wrote it."""
        if not self._phrases and not self._symbols:
            return None
        folded = fold(text)
        words = split_words(folded)
        spaced = f" {' '.join(words)} "
        beginnings = {word[:length] for length in self._prefix_lengths for word in words}
        for first_word in sorted(self._phrases.keys() & beginnings.union(words)):
            for phrase, entry in self._phrases[first_word]:
                if phrase in spaced:
                    return entry
        return next((entry for symbols, entry in self._symbols.items() if symbols in folded), None)
