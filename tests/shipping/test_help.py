import re
import sys

from tests.support.programs import run


def test_help_loads_none_of_the_heavy_libraries():
    """They are what would make it slow."""
    printed = run(sys.executable, "-X", "importtime", "-m", "vetka", "--help")
    loaded = set(re.findall(r"^import time:.*\| +(\w+)", printed, re.MULTILINE))
    assert "typer" in loaded
    assert not loaded & {"fastapi", "pydantic", "sqlalchemy", "uvicorn", "jinja2", "lxml", "httpx", "rich"}
