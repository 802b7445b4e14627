"""Vetka mounted inside a host, with the host's hooks."""

import logging
import subprocess
import sys
from contextlib import ExitStack

import pytest
from fastapi import FastAPI
from starlette.applications import Starlette
from starlette.routing import Mount

import vetka
from tests.support.api import ARTICLE, Api, bearer, ok, refused, wait_until, where
from tests.support.planting import plant
from tests.support.servers import listen, serve_in_thread

PREFIX = "/news/talk"


def fastapi_host(comments):
    host = FastAPI(lifespan=comments.lifespan)
    host.mount(PREFIX, comments)
    return host


def starlette_host(comments):
    return Starlette(routes=[Mount("/news", routes=[Mount("/talk", comments)])], lifespan=comments.lifespan)


def django_host(comments):
    from django.conf import settings
    from django.core.asgi import get_asgi_application

    if not settings.configured:
        settings.configure(ALLOWED_HOSTS=["127.0.0.1"], ROOT_URLCONF=__name__, LOGGING_CONFIG=None)
    return comments.beside(get_asgi_application())


urlpatterns = []


@pytest.fixture
def mount(config):
    """`mount(host, **hooks)` gives the mounted app and a client for it."""
    with ExitStack() as stack:

        def mount(host=fastapi_host, public_url=None, **hooks):
            comments = vetka.create_app(
                hooks=vetka.Hooks(**hooks), prefix=PREFIX, public_url=public_url, **config
            )
            stack.callback(comments.close)
            listener, url = listen()
            stack.enter_context(serve_in_thread(host(comments), listener))
            return comments, stack.enter_context(Api(url + PREFIX))

        yield mount


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize("host", [fastapi_host, starlette_host, django_host])
def test_it_mounts_under_any_prefix_with_its_jobs(mount, host, caplog):
    events = []
    _, api = mount(host, subscribers=[events.append])
    api.open_up()
    comment = api.comment("mounted words")
    page = api.get("/embed/page", params=where(ARTICLE)).text
    assert "mounted words" in page
    assert f'action="{PREFIX}/embed/comments' in page
    assert api.get("/admin", follow_redirects=True).url.path.startswith(f"{PREFIX}/admin")
    wait_until(lambda: vetka.CommentSubmitted(comment, *ARTICLE, "approved") in events)
    assert "jobs_not_running" not in caplog.text
    elsewhere = api.get(api.url.removesuffix(PREFIX) + "/elsewhere")
    assert (elsewhere.status_code, "problem" in elsewhere.headers["content-type"]) == (404, False)


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_host_that_forgets_the_jobs_is_told(mount, caplog):
    _, api = mount(lambda comments: Starlette(routes=[Mount(PREFIX, comments)]))
    ok(api.get("/healthz"))
    [record] = [record for record in caplog.records if "lifespan=comments.lifespan" in record.message]
    assert record.levelno == logging.ERROR


def test_the_resolver_is_asked_before_the_cache(mount):
    articles = {"1": vetka.TargetInfo(title="First")}
    comments, api = mount(resolvers={"article": articles.get})
    comments.configure(premoderation_enabled=False)
    comment = api.comment()
    for _ in ("built", "cached"):
        assert (api.thread()["meta"]["total"], api.count()) == (1, 1)
    for gone in (vetka.TargetInfo("draft"), None):
        articles["1"] = gone
        refused(api.read(), 404, "TARGET_NOT_FOUND")
        articles["1"] = vetka.TargetInfo(closed=True)
        refused(api.submit(), 403, "THREAD_CLOSED")
        assert api.count() == 1
        articles["1"] = gone
        refused(
            api.post(f"/api/v1/comments/{comment}/report", json={"reason": "x"}), 404, "COMMENT_NOT_FOUND"
        )
        assert (api.count(), comments.render_block(*ARTICLE)) == (0, "")
    refused(api.read(("article", "2")), 404, "TARGET_NOT_FOUND")
    assert len(ok(api.admin("GET", "/targets"))["data"]) == 1


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_another_origin_cannot_post_as_the_hosts_user(mount):
    async def current_user(request):
        return vetka.User("7", "Cookie User") if request.cookies.get("session") else None

    comments, api = mount(current_user=current_user)
    comments.register_target(*ARTICLE)
    cookie = {"Cookie": "session=1"}
    form = where(ARTICLE) | {"body": "posted for you"}
    for origin in ({}, {"Origin": "null"}, {"Origin": "https://elsewhere.example"}):
        assert api.post("/embed/comments", data=form, headers=cookie | origin).status_code == 403
        refused(api.post("/api/v1/comments", json=form, headers=cookie | origin), 403, "FORBIDDEN")
    assert ok(api.admin("GET", "/comments"))["data"] == []
    own = {"Origin": api.url.removesuffix(PREFIX)}
    assert api.post("/embed/comments", data=form, headers=cookie | own).status_code == 303
    assert [row["user_id"] for row in ok(api.admin("GET", "/comments"))["data"]] == ["7"]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_subscriber_that_raises_breaks_nothing(mount):
    heard, notices = [], []

    def broken(event):
        raise RuntimeError

    class Channel:
        name = "test"
        send = notices.extend

    comments, api = mount(subscribers=[broken, heard.append], notification_channels=[Channel()])
    comments.register_target(*ARTICLE)
    comment = api.comment()
    wait_until(lambda: vetka.CommentSubmitted(comment, *ARTICLE, "pending") in heard)
    assert [notice.comment_id for notice in wait_until(lambda: notices)] == [comment]


@pytest.mark.parametrize("is_async", [False, True])
def test_what_hooks_answer_is_cleaned(mount, is_async):
    user = vetka.User(7, "Two\nLines\0<script>", "", email_verified=True)

    async def awaited_user(_request):
        return vetka.Actor(user, vetka.Role.EDITOR)

    articles = {
        "1": vetka.TargetInfo(title="\0" + "long " * 999, url="/articles/1", owner_email="", closed=None),
        "2": vetka.TargetInfo(url="javascript:alert(1)", owner_email="nobody"),
        "3": vetka.TargetInfo("live"),
    }
    comments, api = mount(
        public_url=f"https://news.example{PREFIX}",
        resolvers={"article": articles.get},
        current_user=awaited_user if is_async else lambda _: user,
    )
    form = where(ARTICLE) | {"body": "Some words"}
    sent = ok(api.post("/api/v1/comments", json=form, headers={"Origin": "https://news.example"}), 201)
    assert sent["data"]["author"] == {"name": "Two Lines", "is_guest": False, "is_staff": is_async}
    assert [row["user_id"] for row in ok(api.admin("GET", "/comments"))["data"]] == ["7"]
    assert f'action="{PREFIX}/embed/comments' in comments.render_block("article", "2")
    refused(api.read(("article", "3")), 404, "TARGET_NOT_FOUND")
    stored = {(row["url"], row["owner_email"]) for row in ok(api.admin("GET", "/targets"))["data"]}
    assert stored == {("https://news.example/articles/1", None), (None, None)}


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_hooks_that_could_never_run_are_refused(config):
    async def resolve(_id):
        return None

    with pytest.raises(vetka.SetupError, match="article is async"):
        vetka.create_app(hooks=vetka.Hooks(resolvers={"article": resolve}), **config)
    with pytest.raises(vetka.SetupError, match="create_app"):
        vetka.connect(hooks=vetka.Hooks(subscribers=[print]), **config)


def test_the_python_interface(api, config):
    comments = vetka.connect(public_url=api.url, **config)
    assert comments.register_targets("item", ((number, {"title": "An item"}) for number in range(450))) == 450
    plant(api.site, ("item", "7"), [None, 0])
    comments.configure("item", premoderation_enabled=False)
    token = comments.user_token(vetka.User("42", "First Name"))
    api.comment("<b>bold</b> claim", ("item", 7), bearer(token))
    comments.update_author(42, display_name="Second Name")
    assert comments.counts("item", [7, "8", 999]) == {7: 3, "8": 0, 999: 0}
    block = comments.render_block("item", 7, language="ru")
    assert block.__html__() == api.get("/embed/block", params=where(("item", 7)) | {"lang": "ru"}).text
    assert "Second Name" in block
    with pytest.raises(vetka.Refusal, match="url"):
        comments.register_target("item", 7, url="javascript:alert(1)")
    with pytest.raises(vetka.SetupError, match="VETKA_SITE_S"):
        vetka.connect(site_s="a slip of the finger")
    comments.close()


def test_importing_the_package_does_not_load_the_web_framework():
    code = "import sys, vetka.cli; print({'fastapi', 'sqlalchemy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
