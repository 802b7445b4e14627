import feedparser
import pytest

from tests.support.api import ARTICLE, SITE, as_user, ok, refused, where
from vetka.domain.targets import TargetInfo
from vetka.hooks import Hooks
from vetka.reading import latest as reading

PAGE = ("page", "1")
SITE_WIDE = ("/feeds/site.atom", "/api/v1/comments/latest", "/embed/latest")


def feed(api, path="/feeds/thread.atom", **params):
    response = api.get(path, params=params)
    assert response.status_code == 200, response.text
    parsed = feedparser.parse(response.content, response_headers=dict(response.headers), sanitize_html=False)
    assert (parsed.version, parsed.bozo) == ("atom10", False)
    return parsed


def ids(parsed):
    return [entry.id.removeprefix("urn:uuid:") for entry in parsed.entries]


def latest(api, **params):
    """The site's latest comments, on which the JSON, the feed and the block must agree."""
    found = [each["id"] for each in ok(api.get("/api/v1/comments/latest", params=params))["data"]]
    assert ids(feed(api, "/feeds/site.atom", **params)) == found
    block = api.get("/embed/latest", params=params).text
    assert [part[:36] for part in block.split("#comment-")[1:]] == found
    return found


def test_a_threads_feed_holds_its_approved_comments_newest_first(api):
    api.open_up(ARTICLE, PAGE)
    api.register(title="Q&A <1>", url=f"{SITE}/a?x=1&y=2#top")
    assert ids(feed(api, **where(ARTICLE))) == []
    root = api.comment("**Bold** & List<String> ]]> 👩‍👩‍👧", guest_name="O'Brien <b>")
    reply = api.comment("An answer", parent_id=root, headers=as_user())
    api.decide(api.comment(), "pending")
    api.comment(target=PAGE)
    parsed = feed(api, **where(ARTICLE))
    assert ids(parsed) == [reply, root]
    assert (parsed.feed.title, parsed.feed.link) == ("Comments: Q&A <1>", f"{SITE}/a?x=1&y=2")
    answer, first = parsed.entries
    assert (answer.title, answer["thr_in-reply-to"]["ref"]) == ("Sample User: An answer", first.id)
    assert first.title == "O'Brien <b> (guest): Bold & List<String> ]]> 👩‍👩‍👧"
    assert first.content[0].value == "<p><strong>Bold</strong> &amp; List&lt;String&gt; ]]&gt; 👩‍👩‍👧</p>"
    assert (first.author, first.link) == ("O'Brien <b>", f"{SITE}/a?x=1&y=2#comment-{root}")
    assert parsed.feed.updated_parsed == answer.published_parsed
    api.decide(root, "deleted")
    assert ids(feed(api, **where(ARTICLE))) == [reply]


def test_a_link_that_decodes_to_control_characters_spoils_no_feed(api):
    api.open_up()
    api.configure(site_feed_enabled=True)
    api.register(url=f"{SITE}/\uffff")
    comment = api.comment("See https://example.org/%01%0C%EF%BF%BE")
    assert ids(feed(api, **where(ARTICLE))) == latest(api) == [comment]


def test_a_threads_feed_is_a_public_read_like_any_other(start):
    api = start(public_url="https://example.org/comments")
    refused(api.get("/feeds/thread.atom", params=where(ARTICLE)), 404, "TARGET_NOT_FOUND")
    api.open_up()
    api.comment()
    parsed = feed(api, **where(ARTICLE), lang="ru")
    assert parsed.feed.title == "Комментарии"
    links = [link.href for link in (*parsed.feed.links, *parsed.entries[0].links)]
    assert [link.startswith("https://example.org/comments/") for link in links] == [True] * 3
    response = api.get("/feeds/thread.atom", params=where(ARTICLE))
    assert response.headers["cache-tag"] == "comments:article:1"
    assert "guest@example.org" not in response.text
    assert api.get(response.url, headers={"If-None-Match": response.headers["etag"]}).status_code == 304
    api.configure(enabled=False)
    assert ids(feed(api, **where(ARTICLE))) == []


def test_site_wide_lists_are_off_until_asked_for_and_follow_each_type(api):
    api.open_up(ARTICLE, PAGE)
    article, page = api.comment(), api.comment(target=PAGE)
    for path in SITE_WIDE:
        refused(api.get(path), 404, "NOT_FOUND")
    api.configure("page", site_feed_enabled=True)
    assert latest(api) == [page]
    refused(api.get(SITE_WIDE[0], params={"commentable_type": "article"}), 404, "NOT_FOUND")
    api.configure(site_feed_enabled=True)
    assert latest(api) == [page, article]
    assert latest(api, commentable_type="article") == [article]
    api.configure("page", site_feed_enabled=False)
    assert latest(api) == [article]
    api.configure("article", enabled=False)
    assert latest(api) == []


def test_site_wide_lists_follow_every_write(api, monkeypatch):
    monkeypatch.setattr(reading, "BATCHES", (1, 2, 50))
    api.open_up(ARTICLE, PAGE)
    api.configure(site_feed_enabled=True)
    api.register(title="An article")
    first = api.comment("<b>Hello</b>")
    pages = [api.comment(target=PAGE) for _ in range(4)]
    assert latest(api) == [*reversed(pages), first]
    api.decide(pages[3], "rejected")
    assert latest(api) == [*reversed(pages[:3]), first]
    api.register(PAGE, status="draft")
    assert latest(api) == [first]
    [entry] = ok(api.get("/api/v1/comments/latest", params={"limit": 1, "format": "html"}))["data"]
    assert (entry["title"], entry["commentable_id"], entry["body"]) == ("An article", "1", "<b>Hello</b>")
    assert entry["body_html"].strip() == "<p>&lt;b&gt;Hello&lt;/b&gt;</p>"
    assert "<b>" not in api.get("/embed/latest").text


@pytest.mark.parametrize("rounds", [10, 1])
def test_site_wide_lists_show_only_what_the_host_confirms(start, monkeypatch, rounds):
    known = {str(number): TargetInfo() for number in range(3)}
    api = start(Hooks(resolvers={"article": known.get}))
    api.configure(premoderation_enabled=False, site_feed_enabled=True)
    oldest, _, newest = (api.comment(target=("article", name)) for name in known)

    def top():
        return [each["id"] for each in ok(api.get("/api/v1/comments/latest", params={"limit": 1}))["data"]]

    assert top() == [newest]
    monkeypatch.setattr(reading, "_RESOLVER_ROUNDS", rounds)
    del known["1"], known["2"]
    assert top() == ([oldest] if rounds > 1 else [])
