"""The manual stays true to the product."""

import json
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import json5
import pytest
from pydantic import BaseModel

from hub.core.config.loading import check, parse
from tests.manual import pages, product, tables
from tools.automation.spec import Step
from tools.automation.spoken_time import understand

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


def test_every_code_fence_has_a_line_of_its_own():
    fences = [line for page in PAGES for line in page.read_text().splitlines() if "```" in line]

    assert fences
    assert [line for line in fences if not re.fullmatch(r" *```\w*", line)] == []


def test_every_command_and_flag_that_the_manual_shows_exists():
    shown = [
        line.split()
        for page in PAGES
        for line in re.findall(r"(?:`|^|uv run )nodehub ([a-z-][^`#|\n]*)", _code(page), re.M)
    ]
    assert len(shown) > 50
    root = product.hub_command()
    for words in shown:
        command, rest = root, list(words)
        while rest and hasattr(command, "commands") and re.fullmatch("[a-z][a-z-]*", rest[0]):
            command = command.commands[rest.pop(0)]
        flags = {flag for param in command.params for flag in [*param.opts, *param.secondary_opts]}
        used = re.findall(r"(?<![\w-])--[a-z-]+", re.sub(r"'.*'|\".*\"", "", " ".join(rest)))
        assert set(used) <= flags | {"--help"}, words


def test_every_flag_of_the_node_that_the_manual_shows_exists():
    shown = [words for page in PAGES for words in _commands(page) if words[0] == "nodehub-node"]
    assert len(shown) > 5
    for words in shown:
        product.node_parser().parse_args(words[1:])


def test_every_setting_that_the_manual_makes_by_command_is_valid(monkeypatch):
    shown = _shown("config", "set")
    assert len(shown) > 5
    for key, text in shown:
        for name in re.findall(r"\$\{(\w+)\}", text):
            monkeypatch.setenv(name, "123456:a-value-that-is-long-enough")
        value = json5.loads(text) if text[0] in "[{" else text
        for name in reversed(key.split(".")):
            value = {name: value}
        assert check(value, Path("example.json5"), Path("no.env")).warnings in ([], ()), key


def test_every_tool_call_in_the_manual_fits_its_tool():
    calls = [(tool, json.loads(arguments)) for tool, arguments in _shown("call")]
    assert len(calls) > 25
    for page in PAGES:
        for body in re.findall(r"""-d '({"tool".*})'""", page.read_text()):
            calls.append((json.loads(body)["tool"], json.loads(body)["args"]))
        for rules in re.findall(r"```json5\n({\s*rules:.*?)```", page.read_text(), re.S):
            calls += [("rule", {"action": "add"} | rule) for rule in json5.loads(rules)["rules"]]
    for tool, arguments in calls:
        product.tool_models()[tool].model_validate(arguments)
        steps = [Step.model_validate(step) for step in arguments.get("steps", [])]
        calls += [(step.tool, step.args) for step in steps if not step.wait]
        if tool == "cron" and "when" in arguments:
            assert understand(arguments["when"], datetime.now(UTC))


def test_every_time_in_words_that_the_manual_shows_is_understood():
    section = (pages.REFERENCE / "automation.md").read_text().partition("### Times in words")[2]
    phrases = re.findall(r"`(.*?)`", re.search(r"(^\|.*\n)+", section, re.M)[0])
    assert len(phrases) > 10
    for phrase in phrases:
        assert understand(phrase, datetime(2027, 3, 2, 14, 10, tzinfo=UTC))


def test_the_manual_lists_the_slash_commands_and_no_others():
    table = (pages.REFERENCE / "chat.md").read_text().partition("## Turns")[0]

    assert set(re.findall(r"`/(\w+)", table)) == set(product.slash_commands())


@pytest.mark.parametrize("name", pages.GENERATED)
def test_the_generated_reference_is_up_to_date(name):
    written = (pages.REFERENCE / name).read_text(encoding="utf-8")

    assert written == pages.fresh(name), f"Run: {pages.COMMAND}"


def test_a_key_with_no_meaning_and_a_meaning_with_no_key_are_both_named(tmp_path):
    class Bulb(BaseModel):
        watts: int = 5
        colour: str = "white"

    class Lamp(BaseModel):
        bulbs: list[Bulb]

    meanings = tmp_path / "lamp.yaml"
    meanings.write_text("[{title: Lamp, at: ['lamp.bulbs[]'], keys: {watts: Power, size: Gone}}]")

    with pytest.raises(tables.MeaningsError) as refusal:
        tables.render({"lamp": Lamp}, meanings, "Key")

    assert str(refusal.value).splitlines()[1:] == [
        "lamp.bulbs[].colour has no meaning",
        "lamp.bulbs[].size does not exist",
    ]


def test_the_chinese_quick_start_has_the_commands_of_the_english_one():
    def steps(name):
        quick_start = (ROOT / name).read_text().partition("\n## ")[0]
        lines = re.findall(r"uv run ([^`#\n]*)", quick_start)
        # Only what is said to the agent is translated.
        return [re.sub(r'(?<=chat )".*"', "TEXT", line).strip() for line in lines]

    assert len(steps("README.md")) > 5
    assert steps("README.zh.md") == steps("README.md")


def test_the_index_links_to_every_page():
    docs = ROOT / "docs"
    linked = set(re.findall(r"\]\(([^)#]+)", (docs / "README.md").read_text()))

    assert {page.relative_to(docs).as_posix() for page in docs.rglob("*.md")} - linked == {
        "README.md"
    }


def test_every_page_that_the_source_names_exists():
    folders = ("hub", "tools", "node_client", "config")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    named = {
        page
        for file in [*files, ROOT / "compose.yaml", ROOT / "pyproject.toml"]
        if file.suffix in {".py", ".js", ".json", ".json5", ".conf", ".yaml", ".toml"}
        for page in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text(encoding="utf-8"))
    }

    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def _commands(page):
    """The words of each nodehub or nodehub-node command in the page's shell blocks."""
    for block in re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(), re.S):
        for line in re.findall(r"^[ $]*(?:uv run )?(nodehub(?:[^'\n]|'[^']*')*)", block, re.M):
            yield shlex.split(line.partition("  #")[0])


def _shown(*start):
    """The remaining words of each nodehub command that starts with these."""
    wanted = ["nodehub", *start]
    return [w[len(wanted) :] for p in PAGES for w in _commands(p) if w[: len(wanted)] == wanted]


def _code(page):
    return "\n".join(re.findall(r"```.*?```|`[^`\n]+`", page.read_text(), re.S))
