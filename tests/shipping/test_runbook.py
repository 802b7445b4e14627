"""The spam-wave runbook, run as the manual gives it."""

import re
import shlex

from tests.shipping.proxies import ROOT
from tests.support.api import refused


def test_the_runbook_stops_a_wave_clears_it_and_opens_again(api, cli):
    section = (ROOT / "docs/operations.md").read_text().split("\n## A spam wave\n")[1].split("\n## ")[0]
    stop, clear, reopen = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)

    def follow(block):
        for line in block.splitlines():
            result = cli(*shlex.split(line)[1:])
            assert result.returncode == 0, result.stderr

    api.open_up()
    api.comment("A real comment")
    spam = api.comment("A sample offer")

    follow(stop)
    refused(api.submit(), 403, "SUBMISSION_DISABLED")
    api.decide(spam, "rejected", is_spam=True)
    follow(clear)
    assert not api.row(spam)["body"]
    assert [node["body"] for node in api.thread()["data"]] == ["A real comment"]
    follow(reopen)
    api.comment()
