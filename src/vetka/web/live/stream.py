"""The response that stays open."""

import asyncio

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from vetka.reading.live import Place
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
    """Starlette's `StreamingResponse` would do, but its task group costs memory that thousands multiply."""

    def __init__(self, call: Call, place: Place) -> None:
        super().__init__()
        self._call = call
        self._place = place

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._call.site.part(Seats).one_for(client_address(self._call)):
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            sending = asyncio.create_task(self._send_messages(send))
            try:
                # A server also says "disconnect" once the response is complete.
                while (await receive())["type"] != "http.disconnect":
                    pass
            finally:
                sending.cancel()

    async def _send_messages(self, send: Send) -> None:
        hub = self._call.site.part(Hub)
        message = Message(events.opening(self._place.version), self._place)
        while message.place:
            await send({"type": "http.response.body", "body": message.body, "more_body": True})
            message = await hub.next_message(message.place, message.gap)
        await send({"type": "http.response.body", "body": message.body})
