"""The system's programs that some tests need."""

import os
import shutil
import subprocess

import pytest


def program(name):
    """Its path. The test is skipped where it is not installed."""
    found = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    return found or pytest.skip(f"{name} is not installed")


def run(*command, **options):
    """All that a command printed. It must succeed."""
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600, **options
    )
    assert result.returncode == 0, result.stdout
    return result.stdout
