"""A lane's head start."""

import asyncio
import threading

from vetka.web.lanes import Lane


def run_all(lane, jobs):
    async def run():
        return await asyncio.gather(*map(lane.run, jobs))

    return asyncio.run(run())


def test_work_that_ends_within_its_head_start_runs_alone():
    second_began = threading.Event()
    jobs = [lambda: second_began.wait(0.05), second_began.set]
    assert run_all(Lane("test", threads=4, queue=8, head_start=60), jobs) == [False, None]


def test_slow_work_does_not_hold_up_the_next():
    second_began = threading.Event()
    jobs = [lambda: second_began.wait(60), second_began.set]
    assert run_all(Lane("test", threads=4, queue=8, head_start=0.002), jobs) == [True, None]


def test_a_lane_outlives_its_event_loop():
    lane = Lane("test", threads=4, queue=8, head_start=0.002)
    for _ in range(2):
        assert run_all(lane, [int, str]) == [0, ""]
