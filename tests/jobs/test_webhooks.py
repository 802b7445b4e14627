import base64
from datetime import datetime

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.api import ARTICLE, ok, wait_until, where
from tests.support.receivers import WEBHOOK_SECRET
from vetka.jobs import webhooks
from vetka.jobs.channel import DeliveryError
from vetka.site import Site


def test_every_event_arrives_signed_and_in_order(start, receiver, drained):
    api = start(**receiver.config)
    api.register()
    comment = api.comment()
    api.decide(comment, "approved")
    ok(api.post(f"/api/v1/comments/{comment}/report", json={"reason": "Грубость"}), 201)
    api.decide(comment, "rejected")
    api.decide(comment, "deleted")
    start(jobs=True, **receiver.config)
    drained()

    events = [Webhook(WEBHOOK_SECRET).verify(request.body, request.headers) for request in receiver.requests]
    about = {"comment_id": comment}
    assert [(event["type"], event["data"]) for event in events if event["type"] != "ThreadChanged"] == [
        ("CommentSubmitted", about | where(ARTICLE) | {"status": "pending"}),
        ("CommentApproved", about),
        ("CommentReported", about | {"reason": "Грубость"}),
        ("CommentRejected", about),
        ("CommentDeleted", about),
    ]
    assert receiver.events("ThreadChanged")[-1] == where(ARTICLE) | {"cache_tag": "comments:article:1"}
    assert all(datetime.fromisoformat(event["timestamp"]).tzinfo for event in events)
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == len(events)
    with pytest.raises(WebhookVerificationError):
        Webhook(WEBHOOK_SECRET).verify(receiver.requests[0].body + b" ", receiver.requests[0].headers)


def test_a_retry_keeps_its_id_and_a_redirect_is_a_failure(start, receiver):
    receiver.status = 302
    api = start(jobs=True, **receiver.config)
    api.register()
    wait_until(lambda: len(receiver.requests) == 3)
    assert len({(request.headers["webhook-id"], request.body) for request in receiver.requests}) == 1


def test_a_user_and_password_in_the_url_are_sent(start, receiver):
    url = f"http://site:p%40ss@{receiver.address}/hook?key=1"
    start(jobs=True, **receiver.config | {"webhook_url": url}).register()
    request = receiver.wait_for()
    assert request.headers["authorization"] == "Basic " + base64.b64encode(b"site:p@ss").decode()
    assert (request.path, request.headers["Host"]) == ("/hook?key=1", receiver.address)


@pytest.mark.parametrize(("exempt", "path"), [("", "http://{}/hook"), ("127.0.0.1", "/hook")])
def test_the_usual_proxy_variables_apply(site, receiver, monkeypatch, exempt, path):
    monkeypatch.setenv("http_proxy", f"http://{receiver.address}")
    monkeypatch.setenv("no_proxy", exempt)
    [channel] = webhooks.channels(Site(site.config.model_copy(update=receiver.config)))
    channel.probe()
    assert receiver.requests[0].path == path.format(receiver.address)


def test_a_receiver_that_hangs_times_out(site, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 0.05)
    receiver.answering.clear()
    [channel] = webhooks.channels(Site(site.config.model_copy(update=receiver.config)))
    with pytest.raises(DeliveryError, match="Timeout"):
        channel.probe()
