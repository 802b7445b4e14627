"""The response that stays open."""

import asyncio
from functools import partial

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from vetka.reading.live import Place
from vetka.site import Site
from vetka.web.call import Call
from vetka.web.live import events
from vetka.web.live.hub import Hub, Message
from vetka.web.live.seats import Seats
from vetka.web.origins import client_address

_HEADERS = (
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"x-accel-buffering", b"no"),  # or nginx would hold events back
)


class EventStream(Response):
    """Sends the headers, and leaves the body to the gateway.

    A stream that stayed inside the router would keep all of its frames, and take twice the memory.
    """

    def __init__(self, call: Call, place: Place) -> None:
        super().__init__()
        self._call = call
        self._place = place

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        site = self._call.site
        network = site.part(Seats).admit(client_address(self._call))
        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        if self._call.scope["method"] == "HEAD":  # the client will reuse the connection
            await send({"type": "http.response.body"})
        else:
            self._call.sequel = partial(_hold_open, site, network, self._place)


async def _hold_open(site: Site, network: str, place: Place, receive: Receive, send: Send) -> None:
    with site.part(Seats).one_for(network):
        sending = asyncio.create_task(send_messages(site.part(Hub), place, send))
        try:
            # A server also says "disconnect" once the response is complete.
            while (await receive())["type"] != "http.disconnect":
                pass
        finally:
            sending.cancel()


async def send_messages(hub: Hub, place: Place, send: Send) -> None:
    message = Message(events.opening(place.version), place)
    while message.place:
        await send({"type": "http.response.body", "body": message.body, "more_body": True})
        message = await hub.next_message(message.place, message.gap)
    await send({"type": "http.response.body", "body": message.body})
