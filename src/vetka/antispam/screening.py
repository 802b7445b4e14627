"""Deciding what becomes of a submission before it is stored."""

from vetka.domain.settings import Settings
from vetka.domain.spam import Candidate, Verdict
from vetka.site import Site


def screen(site: Site, settings: Settings, candidate: Candidate) -> Verdict:
    if settings.spam_filter_enabled and site.hooks.spam_filter:
        return site.hooks.spam_filter.check(candidate)
    return Verdict()


def text_hash(site: Site, body: str) -> str:
    return site.digest("text", body)
