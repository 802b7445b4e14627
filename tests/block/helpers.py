"""Steps that the block's tests share."""

import lxml.html

from tests.support.api import ARTICLE, where
from vetka.actions import tree
from vetka.actions.unit import perform
from vetka.domain.comments import Change, Comment
from vetka.domain.ids import new_id
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.targets import TargetKey
from vetka.domain.tree import place
from vetka.store import comments, targets

ELEMENT = '<vetka-comments type="article" target="1"{}></vetka-comments>'


def seed(api, bodies, parent_id=None, target=ARTICLE, **columns):
    """Approved comments put straight into the database, past all cleaning. Gives their ids."""

    def store(unit):
        target_id = targets.find(unit.tx, TargetKey(*target)).id
        parent = comments.get(unit.tx, parent_id) if parent_id else None
        fields = {"guest_name": "Sample Guest", "was_public": True} | columns
        first = unit.now - len(bodies)
        rows = [
            place(Comment(new_id(at), target_id, at, "approved", body, **fields), parent, MAX_DEPTH)
            for at, body in enumerate(bodies, first)
        ]
        tree.apply(unit, [Change(None, row) for row in rows])
        return [row.id for row in rows]

    return perform(api.site, store)


def numbered(label, count):
    return [f"{label} {number}." for number in range(1, count + 1)]


def parsed(response, status=200):
    assert response.status_code == status, response.text
    return lxml.html.document_fromstring(response.text)


def fetch(api, route="block", target=ARTICLE, **params):
    return api.get(f"/embed/{route}", params=where(target) | params)


def texts(document, selector="article .vt-text"):
    return [" ".join(element.text_content().split()) for element in document.cssselect(selector)]


def embed(host, attributes="", *, markup=None, path="/article", **options):
    """Publishes an article with the two lines, and gives its URL."""
    script = f'<script src="{host.vetka_url}/embed.js" defer></script>'
    return host.publish(path, script + (markup or ELEMENT.format(attributes)), **options)


def article(page, comment_id):
    return page.locator(f"#comment-{comment_id}")


def write(form, body, *, guest=True):
    form.locator("textarea").fill(body)
    if guest:
        form.get_by_label("Name").fill("Sample Guest")
        form.get_by_label("Email").fill("guest@example.org")


def post(form):
    form.get_by_role("button", name="Post").click()
