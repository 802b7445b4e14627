"""The queues, one comment, and all that match a search."""

from dataclasses import asdict

from pydantic import TypeAdapter
from starlette.responses import Response

from vetka.domain.actors import Permission
from vetka.domain.errors import N_, Code, Refusal, invalid
from vetka.reading import console
from vetka.reading.console import Search
from vetka.reading.paging import Listing
from vetka.web.console.page import Page
from vetka.web.console.routing import Routes
from vetka.web.json_api import comment_id

routes = Routes()

PAGE_SIZE = 25
_MAX_QUERY_LENGTH = 200
_SEARCH = TypeAdapter(Search)


def search_of(page: Page) -> Search:
    if len(page["q"]) > _MAX_QUERY_LENGTH:
        raise invalid("q", N_("This text is too long."))
    return page.parse(_SEARCH)


def query_of(search: Search) -> dict[str, object]:
    """The fields that a link needs in order to repeat this search."""
    defaults = asdict(Search())
    return {name: value for name, value in asdict(search).items() if value != defaults[name]}


def path_comment(page: Page) -> str:
    return comment_id(page.request.path_params["id"])


@routes.page("", Permission.VIEW)
@routes.page("/", Permission.VIEW)
def queue(page: Page) -> Response:
    search = Search()
    try:
        search = search_of(page)
        listing = console.list_cards(page.site, page.actor, search, page["cursor"], PAGE_SIZE)
    except Refusal as refusal:
        if refusal.code not in (Code.VALIDATION_ERROR, Code.CURSOR_INVALID):
            raise
        page.refusal, listing = refusal, Listing([], None)
    sizes = console.queue_sizes(page.site, page.actor)
    return page.render("queue.html", search=search, query=query_of(search), listing=listing, sizes=sizes)


@routes.page("/comments/{id}", Permission.VIEW)
def comment(page: Page) -> Response:
    return page.render("comment.html", card=console.get_card(page.site, page.actor, path_comment(page)))


@routes.page("/matches", Permission.MODERATE)
def matches(page: Page) -> Response:
    search = search_of(page)
    counted = console.count_matches(page.site, page.actor, search)
    return page.render("matches.html", search=search, query=query_of(search), matches=counted)
