"""Splits text into words and search terms. Both databases index these terms, so they find the same rows."""

import re
import threading
import unicodedata
from operator import add

import Stemmer  # type: ignore[import-not-found]

_MAX_TERM_LENGTH = 64

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces; Hangul joins its particles to words.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
)
# `\w` leaves out combining marks, which would cut Hindi or pointed Arabic words to pieces.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c).startswith("M"))
_WORD = re.compile(rf"[{UNSPACED}]|\w[\w{_MARKS}]*")
_ASCII_LEVELLED = bytes(
    b if b > 127 else ord(chr(b).lower() if chr(b).isalnum() else " ") for b in range(256)
)
_UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
_INVISIBLE = re.compile("[\xad\u0301\u200b-\u200f\u2060-\u2064\ufeff]")  # and the Russian stress mark
_PILE_OF_MARKS = re.compile(r"([^\w\x00-\xff]{30})[^\w\x00-\xff]+")  # normalising one takes quadratic time
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")

_stemmers = {language: Stemmer.Stemmer(language, 0) for language in ("english", "russian")}
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def fold(text: str) -> str:
    """Level what a reader takes for the same letters: case, `ё`, decorative forms, invisible characters."""
    if text.isascii():
        return text.lower()
    if not unicodedata.is_normalized("NFKC", text):
        text = unicodedata.normalize("NFKC", _PILE_OF_MARKS.sub(r"\1", text))
    # Turkish `İ` folds to an `i` with a second dot.
    return _INVISIBLE.sub("", text).casefold().replace("ё", "е").replace("i\u0307", "i")


def split_words(folded: str) -> list[str]:
    """The words of a folded text, in order. In a script without spaces each character counts as a word."""
    if folded.isascii():
        return split_roughly(folded)
    return _WORD.findall(_UNSPACED_RUN.sub(r" \1 ", folded.replace("_", " ")))


def split_roughly(text: str) -> list[str]:
    """Pieces that have the text's terms between them, found quickly. Those in ASCII are folded words."""
    return text.encode(errors="replace").translate(_ASCII_LEVELLED).decode().split()


def search_terms(text: str) -> list[str]:
    """The terms of a comment or of a query. A comment matches when it has all the query's terms."""
    folded = fold(text)
    if folded.isascii():
        return list(map(stem, split_words(folded)))
    pieces = _UNSPACED_RUN.split(folded)
    terms = list(map(stem, split_words(" ".join(pieces[::2]))))
    for run in pieces[1::2]:
        terms += run
        terms += map(add, run, run[1:], strict=False)  # pairs keep a query's characters next to each other
    return terms


def stem(word: str) -> str:
    """What the forms of one folded Russian or English word share. Other words stay whole."""
    word = word[:_MAX_TERM_LENGTH]
    if "а" <= word[-1] <= "я":
        language = "russian"
    else:
        language = "english"
        if not word.isascii():
            word = word.replace("ı", "i")  # `I` is the capital of both
            word = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    with _stemmer_lock:
        return str(_stemmers[language].stemWord(word)) or word
