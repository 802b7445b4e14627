"""Taking commands out of the manual, and running them."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])

# After a prompt: a here-document, or a line and those that continue it. Anything else is output.
_COMMAND = re.compile(r"^[$#] (.*<<(\w+)\n(?:.*\n)*?\2$|(?:.*\\\n)*.*)", re.MULTILINE)


def fenced(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def typed(name):
    """The commands of a page's `console` blocks."""
    return [found[1] for found in _COMMAND.finditer("".join(fenced(ROOT / "docs" / name, "console")))]


def bash(script, folder, env=None):
    """What it printed. Every command must succeed."""
    command = ["bash", "-c", f"set -euo pipefail\n{script}"]
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, script + result.stdout + result.stderr
    return result.stdout
