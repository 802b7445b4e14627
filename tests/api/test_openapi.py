"""Schemathesis drives every described route with good and bad input."""

import subprocess
import sys

from tests.support.api import ARTICLE, POST, as_staff, ok
from tests.support.planting import plant

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_every_answer_is_as_described_and_none_is_a_server_error(api, tmp_path):
    plant(api.site, ARTICLE, [None, 0])
    plant(api.site, POST, [None, 0])
    assert len(ok(api.get("/openapi.json"))["paths"]) > 20
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json", "--checks", CHECKS]
    command += [
        "--header",
        f"Authorization: {as_staff()['Authorization']}",
        "--seed",
        "1",
        "--max-examples",
        "12",
    ]
    command += [
        "--phases",
        "examples,fuzzing",
        "--exclude-path-regex",
        "stream",
        "--suppress-health-check",
        "all",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
