"""The benchmark's verdicts and sample data. Nothing here is timed."""

import json
from xml.etree import ElementTree

import pytest

from bench import report
from bench.results import Row, at_least, at_most, faster
from bench.threads import TEXT_LENGTH, discussion, from_parents


@pytest.mark.parametrize(
    ("value", "target", "score", "met"),
    [
        (30, at_least(3, of="Peer"), 3, True),
        (29, at_least(3, of="Peer"), 2.9, False),
        (16, at_most(1.5, of="Peer"), 1.6, False),
        (1, faster(10, than="Peer"), 10, True),
        (2, faster(10, than="Peer"), 5, False),
        (121, at_most(120), 121, False),
        (30, at_least(3, of="A peer that did not run"), None, None),
    ],
)
def test_a_row_is_held_to_its_target(value, target, score, met):
    row = Row("Work", "units", value, {"Peer": 10}, target)
    assert (row.score, row.met) == (score, met)


def test_failed_answers_spoil_a_good_figure(tmp_path):
    row = Row("Reads <& writes", "requests/s", 9000, {"Peer": 10}, at_least(3, of="Peer"), failed=2)
    report.save(tmp_path / "suite", [row], {})
    assert "**no**, 2 failed answers" in (tmp_path / "suite.md").read_text()
    assert json.loads((tmp_path / "suite.json").read_text())["rows"][0]["met"] is False
    assert "Reads <& writes, requests/s" in ElementTree.parse(tmp_path / "suite.svg").getroot().itertext()


def test_a_longer_discussion_has_the_same_first_page():
    short, long = discussion("short", 200), discussion("long", 2000)
    assert [c.parent for c in short.comments] == [c.parent for c in long.comments[:200]]
    assert short.nodes_on_first_page() == long.nodes_on_first_page()
    assert {len(c.text) for c in long.comments} == {TEXT_LENGTH}


def test_a_page_holds_thirty_roots_with_fifty_replies_each():
    assert from_parents("wide", [None] * 40 + [1] * 100 + [35]).nodes_on_first_page() == 80
