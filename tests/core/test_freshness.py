"""Requests share a look at the database only if it began after they arrived."""

import asyncio
from contextlib import closing
from time import perf_counter

from tests.support.api import ARTICLE, as_staff
from vetka import Hooks, TargetInfo
from vetka.domain.targets import TargetKey
from vetka.reading.threads import PageQuery, read_page
from vetka.web.freshness import Freshness


def stamp_of(api):
    return read_page(api.site, TargetKey(*ARTICLE), PageQuery()).thread.stamp


def test_a_request_that_arrives_after_a_write_gets_a_new_look(api, database_kind):
    api.open_up()
    stamp = stamp_of(api)

    async def check():
        with closing(Freshness(api.site)) as freshness:
            early = perf_counter()
            assert await freshness.holds(stamp, early)
            api.comment(headers=as_staff())
            late = perf_counter()
            assert await freshness.holds(stamp, early) == (database_kind == "sqlite")
            assert not await freshness.holds(stamp, late)

    asyncio.run(check())


def test_a_resolvers_new_answer_counts_however_early_the_request_arrived(start):
    answers = [TargetInfo()]
    api = start(Hooks(resolvers={"article": lambda _: answers[-1]}))
    api.comment(headers=as_staff())
    stamp = stamp_of(api)

    async def check():
        with closing(Freshness(api.site)) as freshness:
            early = perf_counter()
            assert await freshness.holds(stamp, early)
            answers.append(TargetInfo(status="draft"))
            assert not await freshness.holds(stamp, early)

    asyncio.run(check())
