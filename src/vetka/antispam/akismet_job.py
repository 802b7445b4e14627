"""Queues a comment for Akismet.

Akismet requires the sender's IP address, which is otherwise never stored. It waits in the job, encrypted.
"""

import base64
from typing import TYPE_CHECKING

import orjson

from vetka.domain.actors import Actor
from vetka.domain.comments import Comment
from vetka.site import Site
from vetka.store import outbox
from vetka.store.sql import Tx

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

CHANNEL = "akismet"


def enqueue(site: Site, tx: Tx, comment: Comment, sender: Actor) -> None:
    if site.config.akismet_key and sender.address and not (comment.is_spam or comment.is_staff):
        secret = orjson.dumps({"user_ip": sender.address, "user_agent": sender.user_agent})
        payload = {"comment_id": comment.id, "sealed": site.part(_cipher).encrypt(secret).decode()}
        outbox.enqueue(tx, CHANNEL, "check", payload, comment.created_at)


def unseal(site: Site, sealed: str) -> dict[str, str | None]:
    return dict(orjson.loads(site.part(_cipher).decrypt(sealed)))


def _cipher(site: Site) -> Fernet:
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(site.digest("akismet job").encode()))
