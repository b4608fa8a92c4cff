import re
from pathlib import Path

import json5
import pytest

from hub.core.config.loading import check
from hub.core.errors import ConfigError

DOCS = Path(__file__).parents[4] / "docs/reference"


def load(data, folder):
    return check(data, folder / "config.json5", folder / ".env").config


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"mode": "ful"}, "tools.exec.mode: Input should be"),
        ({"mode": "ask", "security": "full"}, "mode replaces security and ask"),
        ({"denyList": ["rm"]}, 'Did you mean "denylist"'),
        ({"allowlist": "ls"}, "write a list"),
        ({"denylist": [" "]}, "denylist[0]"),
        ({"denylist": ["curl * | sh"]}, "cannot hold |"),
        ({"allowlist": ["echo 'a"]}, "No closing quotation"),
        ({"encoding": "cp99999"}, "is no encoding"),
    ],
)
def test_a_mistake_in_the_exec_settings_is_named(tmp_path, written, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        load({"tools": {"exec": written}}, tmp_path)


@pytest.mark.parametrize(
    ("docker", "message"),
    [
        ({"memory": "lots"}, "is no size"),
        ({"binds": ["photos:/photos"]}, "is no bind"),
        ({"binds": ["/srv:/workspace/srv"]}, "is no bind"),
        ({"setupCommand": "apt install git"}, "Build an image"),
    ],
)
def test_a_mistake_in_the_sandbox_settings_is_named(tmp_path, docker, message):
    with pytest.raises(ConfigError, match=message):
        load({"agents": {"defaults": {"sandbox": {"docker": docker}}}}, tmp_path)


@pytest.mark.parametrize("page", ["shell.md", "sandbox.md", "security.md"])
def test_the_manuals_example_loads_and_changes_something(tmp_path, page):
    example = re.search(r"```json5\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)

    assert load(json5.loads(example[1]), tmp_path).all_agents != load({}, tmp_path).all_agents
