"""The manual stays true to the product."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from hub.cli.app import app
from hub.core.config.loading import check, parse

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def examples():
    for file in sorted(ROOT.glob("config/*.json5")):
        yield pytest.param(file.read_text(), id=file.name)
    for page in PAGES:
        for number, text in enumerate(re.findall(r"```json5\n(.*?)```", page.read_text(), re.S)):
            yield pytest.param(text, id=f"{page.name}-{number}")


@pytest.mark.parametrize("text", list(examples()))
def test_every_config_example_loads_without_a_warning(text, monkeypatch):
    for name in re.findall(r"\$\{(\w+)\}", text):
        monkeypatch.setenv(name, "123456:a-value-that-is-long-enough")
    whole = re.sub(r"^\s*//.*", "", text, flags=re.M).lstrip().startswith("{")
    path = Path("example.json5")

    loaded = check(parse(text if whole else f"{{{text}}}", path), path, Path("no.env"))

    assert [warning for warning in loaded.warnings if "MCP" not in warning] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_command_and_flag_that_the_manual_shows_exists():
    shown = [
        line.split()
        for page in PAGES
        for line in re.findall(r"(?:`|^|uv run )nodehub ([a-z-][^`#|\n]*)", _code(page), re.M)
    ]
    assert len(shown) > 50
    for words in shown:
        command, rest = get_command(app), list(words)
        while rest and hasattr(command, "commands") and re.fullmatch("[a-z][a-z-]*", rest[0]):
            command = command.commands[rest.pop(0)]
        flags = {flag for param in command.params for flag in [*param.opts, *param.secondary_opts]}
        used = re.findall(r"(?<![\w-])--[a-z-]+", re.sub(r"'.*'|\".*\"", "", " ".join(rest)))
        assert set(used) <= flags | {"--help"}, words


def _code(page):
    return "\n".join(re.findall(r"```.*?```|`[^`\n]+`", page.read_text(), re.S))
