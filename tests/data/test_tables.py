"""The commands' tables."""

import sys

import pytest

from vetka.cli.shared import print_table


@pytest.mark.parametrize("on_terminal", [False, True])
def test_columns_line_up_whatever_the_script_and_text_stays_text(capsys, monkeypatch, on_terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    monkeypatch.setenv("TERM", "dumb")
    print_table(("Title", "N"), [("日本語", 1), ("[bold]a\x1b\nb", None), (None, 30)])
    lines = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    assert lines == ["Title       N", "日本語      1", "[bold]a  b", "            30"]
