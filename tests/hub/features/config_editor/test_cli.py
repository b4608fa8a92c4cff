import codecs

import pytest

from hub.core.config.loading import read_env
from hub.features.config_editor.config_file import parse_value, set_variables
from tests.support.hubs import run_command
from tests.support.programs import installed

TEXT = '// Search for the family\n{ braveSearch: { apiKey: "${BOT_TOKEN}" } }\n'


@pytest.fixture
def config(tmp_path):
    (tmp_path / ".env").write_text("BOT_TOKEN=very-secret\n")
    (tmp_path / "config.json5").write_text(TEXT)
    return tmp_path / "config.json5"


async def nodehub(config, *args):
    return await run_command(installed("nodehub"), *args, env={"NODEHUB_HOME": str(config.parent)})


async def test_changing_a_key_keeps_comments_and_placeholders(config):
    config.write_bytes(codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode())

    await nodehub(config, "config", "set", "tools.deny", "['exec']")

    text = config.read_text()
    assert "// Search for the family" in text and '"${BOT_TOKEN}"' in text
    assert "very-secret" not in text
    assert (await nodehub(config, "config", "get", "tools")).json() == {"deny": ["exec"]}
    await nodehub(config, "config", "unset", "tools.deny")
    assert (await nodehub(config, "policy", "--json")).json()["tools"]["exec"]["allowed"]


async def test_a_change_that_would_break_the_config_is_not_written(config):
    refused = await nodehub(config, "config", "set", "tools.profile", "codng")

    assert refused.code == 2 and 'Did you mean "coding"' in refused.err
    assert config.read_text() == TEXT


@pytest.mark.parametrize(
    ("typed", "value"),
    [("8", 8), ("true", True), ("ask", "ask"), ("+4915112", "+4915112"), ("{a: 1}", {"a": 1})],
)
def test_a_typed_value_means_what_it_looks_like(typed, value):
    assert parse_value(typed) == value


def test_setting_a_variable_keeps_the_rest_of_the_env_file(tmp_path):
    env = tmp_path / ".env"
    env.write_text("# keys\nA=old\nB=kept")

    set_variables(env, {"A": 'a "b" #c \\ $d'})

    assert read_env(env) == {"A": 'a "b" #c \\ $d', "B": "kept"}
    assert env.read_text().startswith("# keys\n")


async def test_a_change_that_the_running_hub_cannot_follow_asks_for_a_restart(start_hub):
    hub = await start_hub()

    at_once = await hub.cli("config", "set", "tools.exec.mode", "deny")
    later = await hub.cli("config", "set", "gateway.port", hub.port + 10)

    assert (at_once.code, "Restart" in at_once.out) == (0, False)
    assert "Restart the hub to apply gateway.port" in later.out
