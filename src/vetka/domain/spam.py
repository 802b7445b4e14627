"""What a spam filter is asked, what it answers, and which comments it may learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import orjson

from vetka.domain.actors import Actor
from vetka.domain.comments import Comment
from vetka.domain.errors import N_
from vetka.domain.targets import TargetKey

Outcome = Literal["pass", "hold", "spam"]
OUTCOMES: tuple[Outcome, ...] = ("pass", "hold", "spam")
"""From the mildest to the strictest."""

# A reason is one of these codes, with `:` and a detail where its sentence takes one, or a host's own words.
_SENTENCES = {
    "honeypot": N_("It filled in a field that people do not see."),
    "banned_user": N_("The user is banned."),
    "banned_email": N_("The email address is banned."),
    "banned_network": N_("The network address is banned."),
    "blocked_word": N_("It has a blocked word: {detail}"),
    "held_word": N_("It has a word that needs review: {detail}"),
    "links": N_("It has too many links: {detail}"),
    "repeated": N_("The same text was sent to another page."),
    "model_suspects": N_("It resembles earlier spam."),
    "model_sure": N_("It closely resembles earlier spam."),
    "filter_slow": N_("The spam filter did not answer in time."),
    "filter_failed": N_("The spam filter failed."),
    "akismet": N_("Akismet says that it is spam."),
}


@dataclass(frozen=True, slots=True)
class Candidate:
    """A submission that has been cleaned but not yet stored."""

    target: TargetKey
    body: str
    name: str
    email: str | None
    actor: Actor
    text_hash: str


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome = "pass"
    reasons: tuple[str, ...] = ()
    trusted: bool = False
    """With `pass`: publish it even under premoderation."""

    def __or__(self, other: Verdict) -> Verdict:
        """The stricter outcome, with the reasons of both."""
        if other is PASS:
            return self
        outcome = max(self.outcome, other.outcome, key=OUTCOMES.index)
        trusted = outcome == "pass" and (self.trusted or other.trusted)
        return Verdict(outcome, self.reasons + other.reasons, trusted)


PASS = Verdict()


class SpamFilter(Protocol):
    def check(self, candidate: Candidate) -> Verdict:
        """Called before the comment is stored, from several threads at once."""


def parse_reasons(held_reasons: str | None) -> list[str]:
    return list(orjson.loads(held_reasons or "[]"))


def describe_reasons(held_reasons: str | None, translate: Callable[[str], str] = str) -> list[str]:
    """A comment's `held_reasons` as plain sentences for a moderator."""
    sentences = []
    for reason in parse_reasons(held_reasons):
        code, _, detail = reason.partition(":")
        sentences.append(translate(_SENTENCES[code]).format(detail=detail) if code in _SENTENCES else reason)
    return sentences


def lesson_of(comment: Comment) -> bool | None:
    """True for an example of spam, False for a good one, and None for a comment that teaches nothing.

    Only a person's word counts: a moderator's decision, or the status that an import brought. A filter that
    learned from its own verdicts would grow ever surer of its mistakes.
    """
    is_imported = comment.locale is None  # a submission always records its language
    if comment.decided_at is None and not is_imported:
        return None
    if comment.is_spam:
        return True
    return False if comment.is_approved else None
