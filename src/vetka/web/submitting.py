"""Choosing the threads that a submission runs in."""

from vetka.actions.submit import Submission, Submitted, submit
from vetka.antispam.host_filter import MAX_RUNNING
from vetka.domain.actors import Actor
from vetka.site import Site
from vetka.web.call import Call
from vetka.web.lanes import Lane


def _filtered_lane(_site: Site) -> Lane:
    """Not `outside`, where every signed-in request may have to wait its turn."""
    return Lane("filtered", threads=MAX_RUNNING, queue=256)


async def submit_in_lane(call: Call, actor: Actor, submission: Submission) -> Submitted:
    """One that waits for a host's spam filter must not hold a thread that moderators' writes need."""
    filtered = call.site.hooks.spam_filter is not None and not actor.is_staff
    lane = call.site.part(_filtered_lane) if filtered else call.lanes.public_writes
    return await lane.run(submit, call.site, actor, submission)
