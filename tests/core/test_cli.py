import json

import pytest


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("settings set max_depth -1", "too small"),
        ("settings get colour", "no setting colour"),
        ("settings get --type a/b", "commentable_type"),
        ("token create", "--role"),
        ("token create --role owner", "'owner'"),
        ("--env-file missing.env settings get", "missing.env"),
    ],
)
def test_a_mistake_gets_one_line(cli, command, cause):
    result = cli(*command.split())
    [line] = result.stderr.splitlines()
    assert cause in line
    assert (result.stdout, bool(result.returncode)) == ("", True)


def test_a_group_with_no_command_lists_its_commands(cli):
    assert "\n  revoke" in cli("token").stderr


def test_a_setting_is_set_read_and_unset_for_one_type(cli):
    def depth():
        return json.loads(cli("settings", "get", "--type", "post", "--json").stdout)["max_depth"]

    assert cli("settings", "set", "max_depth", "1", "--type", "post").returncode == 0
    assert depth() == 1
    assert cli("settings", "unset", "max_depth", "--type", "post").returncode == 0
    assert depth() == 6
