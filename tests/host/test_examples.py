"""Each example runs from a copy of its folder, in a process of its own."""

import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.api import Api, bearer, ok, refused, wait_until
from tests.support.postgres import free_port
from tests.support.servers import environment

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def database_kind():
    return "sqlite"


@contextmanager
def running(arguments, folder, env, port):
    def answers():
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return client.get("/")

    with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=env) as process:
        try:
            with Api(f"http://127.0.0.1:{port}") as client:
                wait_until(answers, 90)
                yield client
        finally:
            process.terminate()


def test_the_news_site(config, tmp_path):
    folder, port = shutil.copytree(EXAMPLES / "news", tmp_path / "news"), free_port()
    command = ["-m", "uvicorn", "news:app", "--port", str(port)]
    env = environment(config | {"public_url": f"http://127.0.0.1:{port}/comments"})
    with running(command, folder, env, port) as site, Api(f"{site.url}/comments") as api:
        site.post("/sign-in")
        form = {"commentable_type": "article", "commentable_id": "bridge", "body": "Good news"}
        sent = ok(site.post("/comments/api/v1/comments", json=form, headers={"Origin": site.url}), 201)[
            "data"
        ]
        assert sent["author"]["name"] == "Sample Reader"
        assert "Good news" not in site.get("/articles/bridge").text
        api.decide(sent["id"], "approved")
        assert "Good news" in site.get("/articles/bridge").text
        assert "(comments: 1)" in site.get("/").text
        assert site.get("/comments/embed.js").status_code == 200
        refused(api.read(("article", "draft")), 404, "TARGET_NOT_FOUND")


def test_the_shop(config, spawn, tmp_path):
    folder, port = shutil.copytree(EXAMPLES / "shop", tmp_path / "shop"), free_port()
    api = spawn().api
    env = environment(config | {"public_url": api.url, "sites": f"http://127.0.0.1:{port}"})

    def manage(*arguments):
        return subprocess.check_output(
            [sys.executable, "manage.py", *arguments], cwd=folder, env=env, text=True
        )

    def shell(code):
        return manage("shell", "--verbosity", "0", "--command", code).strip()

    teapot, kettle = ("product", "1"), ("product", "2")
    manage("migrate")
    refused(api.read(teapot), 404, "TARGET_NOT_FOUND")
    assert manage("register_products") == "Registered 2 products.\n"
    refused(api.read(kettle), 404, "TARGET_NOT_FOUND")
    session = shell(
        "from django.test import Client; client = Client();"
        "client.force_login(User.objects.create_user('shopper')); print(client.session.session_key)"
    )
    with running(["manage.py", "runserver", "--noreload", str(port)], folder, env, port) as shop:
        assert shop.get("/comments-token").status_code == 204
        token = shop.get("/comments-token", headers={"Cookie": f"sessionid={session}"}).text
        api.decide(api.comment("It pours well", teapot, bearer(token)), "approved")
        page = shop.get("/products/1").text
        assert all(part in page for part in ("It pours well", "shopper", '<div class="vetka"'))
        assert "(comments: 1)" in shop.get("/").text
        assert 'type="password"' in shop.get("/sign-in").text
    shell("Product.objects.get(pk=1).delete(); Product(pk=2, name='Kettle').save()")
    refused(api.read(teapot), 404, "TARGET_NOT_FOUND")
    ok(api.read(kettle))
