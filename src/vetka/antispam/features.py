"""Turns a text into the hashed features that the model learns from.

A feature is a word's stem, five letters of a word, a pair of words, or a trait such as having a link. Only
the sorted set of their short hashes is kept, so an example outlives the text without holding it.
"""

import re
import sys
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from vetka.antispam.links import find_links, host_of, names_a_site
from vetka.domain.search import fold, split_words, stem

FEATURE_COUNT = 2**19


_MAX_TEXT_LENGTH = 3000
_MAX_WORD_LENGTH = 24
_DIGIT = re.compile(r"\d")
_MIXED_ALPHABETS = re.compile("[a-z][а-я]|[а-я][a-z]")  # Latin look-alikes that hide a Russian word
_SYMBOL = re.compile("[$%@€£₽\u2600-\u27bf\U0001f300-\U0001faff]")
_SITE_TRAITS = [f"trait:site {copy}" for copy in range(4)]
_PHONE = re.compile(r"\d(?:[ ()-]{0,2}\d){9}")


def features_of(text: str) -> set[int]:
    if len(text) > _MAX_TEXT_LENGTH:  # padding can push the offer to either end
        text = f"{text[: _MAX_TEXT_LENGTH // 2]} {text[-_MAX_TEXT_LENGTH // 2 :]}"
    folded = fold(text)
    words = [_word_features(word[:_MAX_WORD_LENGTH]) for word in split_words(folded)]
    features = {(first[0] * 1_000_003 + second[0]) % FEATURE_COUNT for first, second in pairwise(words)}
    features.update(map(_hash, _traits(folded)), *words)
    return features


def without_site(features: set[int]) -> set[int]:
    """The features with no weight given to the mere fact of a link."""
    return features.difference(map(_hash, _SITE_TRAITS))


def pack(features: Iterable[int]) -> bytes:
    return little_endian(array("I", sorted(features))).tobytes()


def unpack(packed: bytes) -> array[int]:
    return little_endian(array("I", packed))


def little_endian[Number: (int, float)](numbers: array[Number]) -> array[Number]:
    """Convert to or from the stored byte order, which is the same on every machine."""
    if sys.byteorder == "big":
        numbers = numbers[:]
        numbers.byteswap()
    return numbers


@lru_cache(maxsize=4096)
def _word_features(word: str) -> array[int]:
    """The features of one word, its stem first."""
    if not word.isalpha():
        word = _DIGIT.sub("0", word)
    padded = f" {word} "
    names = [f"stem:{stem(word)}"] + [padded[start : start + 5] for start in range(len(word) - 2)]
    if not word.isascii() and _MIXED_ALPHABETS.search(word):
        names.append("trait:mixed alphabets")
    return array("I", [_hash(name) for name in names])  # a third of a tuple's size


def _traits(folded: str) -> list[str]:
    links = find_links(folded)
    traits = [f"host:{host_of(link)}" for link in links] + _SYMBOL.findall(folded)
    if links or names_a_site(folded):
        # Sending the reader elsewhere is what spam is for, so it weighs as much as a whole word.
        traits += _SITE_TRAITS
    if _PHONE.search(folded):
        traits.append("trait:phone")
    return traits


def _hash(name: str) -> int:
    return crc32(name.encode()) % FEATURE_COUNT
