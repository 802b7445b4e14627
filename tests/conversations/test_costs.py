"""What feeds and streams ask of the database, and of memory, does not grow with the thread or the reader."""

import asyncio

from tests.core.test_queries import queries_of, work_of
from tests.support.api import ARTICLE, POST
from tests.support.planting import plant
from vetka.domain.targets import TargetKey
from vetka.reading.latest import read_site_latest, read_thread_latest
from vetka.reading.live import Place, present_place, read_news
from vetka.web.live.hub import Hub
from vetka.web.live.stream import send_messages


def test_feeds_and_news_scan_neither_a_large_thread_nor_the_site(api, site):
    api.configure(site_feed_enabled=True)
    plant(site, ARTICLE, [None] * 60)
    plant(site, POST, [None] * 4000)
    plant(site, POST, [None] * 2000, status="pending")
    with site.db.peek() as tx:
        if tx.kind == "postgresql":
            tx.connection.execute("ANALYZE")
    with queries_of(site) as seen:
        for key in (TargetKey(*ARTICLE), TargetKey(*POST)):
            assert len(read_thread_latest(site, key, 50)[0]) == 50
            assert read_news(site, [Place(key, 0)])
        assert len(read_site_latest(site, "", 50)[0]) == 50
    for sql, values in seen:
        assert work_of(site, sql, values) < 1000, sql


def test_a_slow_reader_holds_up_nobody_and_gets_what_it_missed_as_one_event(api, site):
    api.open_up()
    place = present_place(site, TargetKey(*ARTICLE))

    async def scenario():
        hub, quick, slow, unblocked = Hub(site), asyncio.Queue(), asyncio.Queue(), asyncio.Event()

        async def send_slowly(message):
            await unblocked.wait()
            await slow.put(message)

        streams = [asyncio.create_task(send_messages(hub, place, send)) for send in (quick.put, send_slowly)]
        await quick.get()
        ids = []
        for _ in range(3):
            ids.append(await asyncio.to_thread(api.comment))
            assert ids[-1] in (await quick.get())["body"].decode()
        unblocked.set()
        await slow.get()
        caught_up = (await slow.get())["body"].decode()
        hub.close()
        await asyncio.gather(*streams)
        assert caught_up.count("event:") == 1
        assert all(comment_id in caught_up for comment_id in ids)

    asyncio.run(asyncio.wait_for(scenario(), 30))
