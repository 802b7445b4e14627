from datetime import datetime

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.api import ARTICLE, ok, wait_until, where
from tests.support.receivers import WEBHOOK_SECRET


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
