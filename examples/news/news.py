"""A small news site with Vetka mounted inside it. Run it with `uvicorn news:app`."""

import logging
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.templating import Jinja2Templates
from starlette.middleware.sessions import SessionMiddleware

import vetka


@dataclass
class Article:
    title: str
    text: str
    published: bool = True


ARTICLES = {
    "bridge": Article("The footbridge reopens", "After a winter of repairs, the footbridge is open again."),
    "library": Article("The library extends its hours", "From next week it stays open until nine."),
    "draft": Article("Not ready yet", "Nobody can read or comment on this.", published=False),
}


def resolve_article(slug: str) -> vetka.TargetInfo | None:
    article = ARTICLES.get(slug)
    if article is None:
        return None
    return vetka.TargetInfo("published" if article.published else "draft", article.title, f"/articles/{slug}")


def current_user(request: Request) -> vetka.User | None:
    reader_id = request.session.get("reader_id")
    return vetka.User(reader_id, "Sample Reader") if reader_id else None


def on_event(event: vetka.Event) -> None:
    if isinstance(event, vetka.ThreadChanged):
        logging.getLogger("uvicorn").info("A page cache would now purge %s", event.cache_tag)


comments = vetka.create_app(
    prefix="/comments",
    public_url=os.getenv("VETKA_PUBLIC_URL", "http://127.0.0.1:8000/comments"),
    hooks=vetka.Hooks(
        resolvers={"article": resolve_article}, current_user=current_user, subscribers=[on_event]
    ),
)

app = FastAPI(lifespan=comments.lifespan)
app.add_middleware(SessionMiddleware, secret_key=secrets.token_hex())
app.mount("/comments", comments)

templates = Jinja2Templates(Path(__file__).with_name("templates"))


@app.get("/")
def front_page(request: Request) -> HTMLResponse:
    articles = {slug: article for slug, article in ARTICLES.items() if article.published}
    context = {"articles": articles, "counts": comments.counts("article", articles)}
    return templates.TemplateResponse(request, "front.html", context)


@app.get("/articles/{slug}")
def article_page(request: Request, slug: str) -> HTMLResponse:
    article = ARTICLES.get(slug)
    if article is None or not article.published:
        raise HTTPException(404)
    block = comments.render_block("article", slug, viewer=current_user(request))
    return templates.TemplateResponse(
        request, "article.html", {"slug": slug, "article": article, "block": block}
    )


@app.post("/sign-in")
def sign_in(request: Request) -> RedirectResponse:
    """A real site would check a password here."""
    request.session["reader_id"] = "1"
    return RedirectResponse("/", 303)
