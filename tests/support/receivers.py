"""Real receivers on loopback: an SMTP server, and an HTTP server for webhooks and chats."""

import asyncio
import base64
import json
import threading
import time
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from aiosmtpd.controller import Controller

from tests.support.api import wait_until
from tests.support.postgres import free_port

WEBHOOK_SECRET = "whsec_" + base64.b64encode(b"a sample key for signing, in tests").decode()


class Mailbox:
    """`with Mailbox() as mailbox: start(jobs=True, **mailbox.config)`. Options go to aiosmtpd."""

    def __init__(self, **options):
        self.messages = []
        self.arrivals = 0
        self.hanging = False
        self.refusal = None
        self.port = free_port()
        self.config = {"smtp_url": f"smtp://127.0.0.1:{self.port}", "mail_from": "comments@example.org"}
        self._server = Controller(
            self, hostname="127.0.0.1", port=self.port, server_hostname="test", ready_timeout=60, **options
        )

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self.hanging = False
        self._server.stop()

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        self.arrivals += 1
        while self.hanging:
            await asyncio.sleep(0.02)
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.default)
        message.recipients, message.raw = envelope.rcpt_tos, envelope.content
        message.text = message.get_content().replace("\r\n", "\n")
        self.messages.append(message)
        return "250 OK"

    def to(self, address):
        return [message for message in self.messages if address in message.recipients]

    def wait_for(self, address, count=1):
        """The address's message number `count`, once it has come."""
        return wait_until(lambda: self.to(address)[count - 1 :], 60)[0]


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(ThreadingHTTPServer):
    """Keeps what it is sent in `requests`, and gives `status` and `answer`. It hangs until `answering`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.status = 200
        self.answer = b'{"ok": true}'
        self.seconds_each = 0
        self.turn = threading.Lock()
        self.answering = threading.Event()
        self.answering.set()
        self.address = f"127.0.0.1:{self.server_port}"
        self.config = {"webhook_url": f"http://{self.address}/hook", "webhook_secret": WEBHOOK_SECRET}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A sender that is killed resets its connection."""

    def events(self, kind):
        return [request.json["data"] for request in self.requests if request.json["type"] == kind]

    def wait_for(self, count=1):
        return wait_until(lambda: self.requests[count - 1 :], 60)[0]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        status = self.server.status
        self.server.requests.append(Received(self.path, dict(self.headers), body, time.monotonic()))
        self.server.answering.wait()
        if self.server.seconds_each:
            with self.server.turn:
                time.sleep(self.server.seconds_each)
        answer = self.server.answer
        self.send_response(status)
        self.send_header("content-length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass
