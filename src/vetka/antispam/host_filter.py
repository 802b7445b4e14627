"""Runs a host's own filter so that, slow or broken, it can do no worse than hold a comment."""

import threading
from queue import Empty, SimpleQueue

from vetka.domain.spam import OUTCOMES, PASS, Candidate, SpamFilter, Verdict
from vetka.domain.text import clean_name
from vetka.site import Site
from vetka.telemetry import log

TIMEOUT_SECONDS = 2.0
MAX_RUNNING = 64

_MAX_REASONS = 10
_MAX_REASON_LENGTH = 200
_SLOW = Verdict("hold", ("filter_slow",))
FAILED = Verdict("hold", ("filter_failed",))


class HostFilter:
    def __init__(self, site: Site) -> None:
        self._filter = site.hooks.spam_filter
        self._room = threading.Semaphore(MAX_RUNNING)  # a call that hangs keeps its thread

    def check(self, candidate: Candidate) -> Verdict:
        if self._filter is None:
            return PASS
        if not self._room.acquire(blocking=False):
            return _SLOW
        answer: SimpleQueue[Verdict] = SimpleQueue()
        # Not a pool: Python waits for a pool's threads at exit, so one hung call would block shutdown.
        threading.Thread(target=self._ask, args=(self._filter, candidate, answer), daemon=True).start()
        try:
            return answer.get(timeout=TIMEOUT_SECONDS)
        except Empty:
            log.warning("spam_filter_slow")
            return _SLOW

    def _ask(self, spam_filter: SpamFilter, candidate: Candidate, answer: SimpleQueue[Verdict]) -> None:
        try:
            answer.put(_storable(spam_filter.check(candidate)))
        except Exception as error:
            log.error("spam_filter_failed", exc_info=error)
            answer.put(FAILED)
        finally:
            self._room.release()


def _storable(verdict: Verdict) -> Verdict:
    if verdict.outcome not in OUTCOMES:
        raise ValueError("a verdict's outcome is pass, hold or spam")
    given = [verdict.reasons] if isinstance(verdict.reasons, str) else verdict.reasons[:_MAX_REASONS]
    reasons = tuple(clean_name(reason[:_MAX_REASON_LENGTH]) for reason in given)
    return Verdict(verdict.outcome, reasons, verdict.trusted)
