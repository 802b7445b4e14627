"""Using the console as a browser without scripts does, and filling its queues quickly."""

import httpx
import lxml.html

from tests.support.api import ARTICLE, as_staff
from vetka.actions import tree
from vetka.actions.unit import perform
from vetka.domain import clock
from vetka.domain.comments import Change, Comment
from vetka.domain.ids import new_id
from vetka.domain.targets import TargetKey
from vetka.domain.tree import place
from vetka.store import targets

EMAIL, PASSWORD = "owner@example.org", "a long sample password"


class Shown:
    """A page that the console answered with."""

    def __init__(self, response):
        self.response, self.status = response, response.status_code
        self.html = lxml.html.fromstring(response.text)
        self.text = " ".join(self.html.text_content().split())
        self.ids = self.html.xpath("//article/@id")
        self.toast = self.html.xpath("normalize-space(//*[@id='toast']//span)")

    def size(self, queue):
        return int(self.html.xpath(f"string(//*[@data-queue='{queue}'])").replace(",", ""))

    def fields(self, action):
        """What the first form with this action would send."""
        form = next(
            form
            for form in self.html.xpath("//form[@method='post']")
            if form.action.endswith(f"/admin{action}")
        )
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        return fields


class Console(httpx.Client):
    def __init__(self, api, role="admin"):
        headers = {"Origin": api.url, **(as_staff(role) if role else {})}
        super().__init__(
            base_url=api.url,
            headers=headers,
            follow_redirects=True,
            timeout=60,
            trust_env=False,
            verify=False,
        )
        self.api = api

    def open(self, place="", **query):
        return Shown(self.get(f"/admin{place}", params=query or None))

    def submit(self, place, **fields):
        return Shown(self.post(f"/admin{place}", data=fields))

    def confirm(self, shown):
        form = shown.html.get_element_by_id("confirmation")
        place = form.action.partition("/admin")[2]
        return self.submit(place, **shown.fields(place))

    def item(self, comment_id):
        return f"{comment_id}:{self.api.row(comment_id)['lock_version']}"

    def decide(self, decision, *ids, **fields):
        return self.submit("/decide", decision=decision, item=list(map(self.item, ids)), **fields)


def seed(site, rows, target=ARTICLE):
    """Store roots, each given as `Comment` fields, in one write. Returns their ids."""

    def store(unit):
        target_id = targets.find(unit.tx, TargetKey(*target)).id
        drafts = []
        for number, row in enumerate(rows):
            at = row.get("created_at", clock.now() - clock.HOUR + number)
            fields = {"status": "pending", "guest_name": "Sample Guest", "created_at": at, **row}
            draft = Comment(new_id(at), target_id, was_public=fields["status"] == "approved", **fields)
            drafts.append(place(draft, None, 3))
        tree.apply(unit, [Change(None, draft) for draft in drafts])
        return [draft.id for draft in drafts]

    return perform(site, store)
