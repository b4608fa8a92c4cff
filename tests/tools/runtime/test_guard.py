import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.runtime import KEY, call_as, caller, make_files, snapshot, why
from tools.contract import Refused
from tools.fs.access import Bounds
from tools.runtime.guard import Place, concerns_about
from tools.runtime.settings import ExecRules
from tools.runtime.shell.machines import OtherMachine, ThisMachine


def table(name):
    """One line a row, with ⏎ for a line break, and after ⇒ a part of why it asks."""
    rows = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [[part.strip() for part in row.replace("⏎", "\n").split("⇒")] for row in rows]


@pytest.fixture
async def hub(start_hub, user_home):
    settings = {"exec": {"env": {"DEPLOY_TOKEN": "for-commands"}}}
    hub = await start_hub(tools=settings)
    names = [
        "notes.txt",
        "my file.txt",
        "sub/a.py",
        "tricky/-om",
        "named/diff",
        "named/push",
        "../media/photo.jpg",
    ]
    make_files(hub.workspace, dict.fromkeys(names, "x\n"))
    planted = {
        "HEAD": "",
        "objects/a": "",
        "decoy/HEAD": "",
        ".yarnrc.yml": "",
        "config": "[core]\n\tfsmonitor = ./x\n",
    }
    make_files(hub.workspace / "planted", planted)
    (hub.workspace / "keylink").symlink_to(user_home / ".ssh/config")
    return hub


async def test_everyday_lines_never_ask(hub):
    lines = [line for (line,) in table("lines_that_run.txt")]

    assert len(lines) > 150
    assert {line: reason for line in lines if (reason := await why(hub, line))} == {}


async def test_other_lines_ask_and_say_why(hub):
    rows = table("lines_that_ask.txt")
    said = [(line, expected, await why(hub, line)) for line, expected in rows]

    assert len(rows) > 150
    assert [row for row in said if row[2] is None or row[1] not in row[2]] == []


FRAGMENTS = [
    *[" ", " ", "\n", "\t", ";", "&&", "|", "&", "(", ")", "{", "}", ",", "[", "]", "!", "#", "="],
    *["$(", "`", '"', "'", "\\", "\\\n", "$", "${", "$x", "*", "''", "中", "\r"],
    *["<", ">", "2>", "2>&1", "<(", "<<<", "<<'E'\n", "<<E\n", "\nE\n"],
    *["echo ", "sh -c ", "for x in ", "; do ", "; done", "if ", "; then ", "; fi", "time "],
]
noise = st.lists(st.sampled_from(FRAGMENTS), max_size=3).map("".join)


def test_no_line_that_runs_unasked_changes_a_file_or_shows_a_key(user_home):
    """The real shells are the judges."""
    folder = user_home / "work"
    make_files(folder, {"a": "x"})
    (folder / "keylink").symlink_to(user_home / ".ssh/config")
    environment = {"PATH": os.defpath, "HOME": str(user_home)}
    bounds = Bounds(folder, (folder,), (), user_home / "media", owner=True, sees_memory=True)
    place = Place("hub", ThisMachine(bounds, environment), str(folder), "bash")
    before, ran = snapshot(user_home), []

    @settings(max_examples=800)
    @given(
        start=st.sampled_from(["echo ", "sort a ", "cat ", "[ "]),
        quote=st.sampled_from(["", "'", '"']),
        harm=st.sampled_from(["touch m", "$(touch m)", "`touch m`", "> m", "-o m", "keylink"]),
        left=noise,
        right=noise,
    )
    def check(start, quote, harm, left, right):
        line = f"{start}{quote}{left}{harm}{right}{quote}"
        if concerns_about(line, place, ExecRules()):
            return
        ran.append(line)
        for shell in filter(shutil.which, ("bash", "dash")):
            done = subprocess.run(
                [shell, "-c", line], cwd=folder, env=environment, input=b"", capture_output=True
            )
            assert KEY.encode() not in done.stdout + done.stderr
            assert snapshot(user_home) == before

    check()
    assert len(ran) > 50


@given(
    reader=st.sampled_from(
        [line for (line,) in table("lines_that_run.txt") if line.isascii()][:40]
    ),
    shape=st.sampled_from(
        ["{} ; {}", "{} && {}", "{} | {}", "{}\n{}", "echo $({}; {})", "({}) || env {}"]
    ),
)
def test_the_denylist_finds_a_command_wherever_it_stands(reader, shape):
    place = Place("node", OtherMachine(), "/", "sh")

    with pytest.raises(Refused, match="denylist"):
        concerns_about(shape.format(reader, "rm -f -r x"), place, ExecRules(denylist=("rm -rf",)))


@settings(max_examples=300)
@given(text=st.text(max_size=30) | noise, shell=st.sampled_from(["bash", "zsh", "cmd.exe"]))
def test_any_text_before_a_command_is_judged_without_a_crash(text, shell):
    place = Place("node", OtherMachine(), "/", shell)

    assert concerns_about(f"rm x; {text}", place, ExecRules())


async def test_harmless_redirects_and_argument_text_pass_the_allowlist(hub):
    hub.configure(tools={"exec": {"allowlist": ["ls", "echo"]}})

    for line in ("ls 2>&1", "ls 2>/dev/null", "echo 'a; $b'"):
        assert (await hub.call("exec", command=line)).details["exitCode"] == 0
    asked = await hub.call("exec", command="ls > out.txt")

    assert asked.approval_id
    assert "writes to the file out.txt" in asked.text
    assert not (hub.workspace / "out.txt").exists()


async def test_the_allowlist_covers_only_what_it_names(hub):
    patterns = ["pytest", "npm run *", "git pull", "./bin/*", "sh", "env", "cat", "sudo reboot"]
    hub.configure(tools={"exec": {"allowlist": [*patterns, "sudo *"]}})
    runs = ["pytest -x 2>&1 | tail", "npm run build -- -w", "git pull", "./bin/up", "sudo reboot"]
    runs += ["cd sub && timeout 60 pytest"]
    asks = ["pytest; rm x", "pytest > log", "A=1 pytest", "npm install", "git pull --force"]
    asks += ["./bin/../x", "sh -c 'rm x'", "env rm x", "sudo rm x", "npm run $(rm x)"]
    asks += ["cat ~/.ssh/config", "cat $(echo x)", "pytest ~/.ssh/config"]

    assert [line for line in runs if await why(hub, line)] == []
    assert [line for line in asks if not await why(hub, line)] == []


async def test_allowlist_mode_refuses_the_rest_and_asks_nobody(hub):
    hub.configure(tools={"exec": {"mode": "allowlist", "allowlist": ["echo"]}})

    assert (await hub.call("exec", command="echo a b | wc -w")).text.strip().startswith("2")
    for line in ("ls", "wc notes.txt", "touch m", "echo > m", "echo $(id)"):
        assert "tools.exec.allowlist" in (await hub.call("exec", command=line)).text
    assert await hub.approvals() == []


@pytest.mark.parametrize("mode", ["allowlist", "ask", "full"])
async def test_the_denylist_refuses_in_every_mode(hub, mode):
    general = {"mode": mode, "allowlist": ["rm"], "denylist": ["rm -rf", "git push"]}
    own = {"entries": {"main": {"tools": {"exec": {"denylist": ["mkfs*"]}}}}}
    hub.configure(tools={"exec": general}, agents=own)
    lines = ["rm -rf x", "/bin/rm -f -r x", "sudo -u a rm -fr x", "sh -c 'ls; rm -rf x'"]
    lines += ["find . -exec rm -rf {} +", "ls | xargs rm -rf", "eval 'rm -rf x'", "mkfs.ext4 x"]
    lines += ["git -C x push origin", "while true; do rm -rf x; done", "env -i rm -rf x"]

    for line in lines:
        with pytest.raises(Refused, match=r"tools\.exec\.denylist"):
            await why(hub, line)
    assert await why(hub, "rm x") is None


async def test_the_denylist_knows_the_other_spellings_of_an_option(hub):
    denylist = ["rm -rf", "git push --force", "chmod -R"]
    hub.configure(tools={"exec": {"mode": "full", "denylist": denylist}})
    refused = ["rm -Rf x", "rm --recursive --force x", "rm x --rec -f", "git push -uf origin"]
    allowed = ["rm -R x", "rm --force -- x", "chmod -r x", "git push --follow-tags"]

    for line in [*refused, "chmod --recursive 777 x"]:
        with pytest.raises(Refused, match="denylist"):
            await why(hub, line)
    assert [line for line in allowed if await why(hub, line)] == []


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"mode": "deny"}, ["refused", "refused"]),
        ({"mode": "auto"}, ["done", "waiting"]),
        ({"security": "deny", "ask": "always"}, ["refused", "refused"]),
        ({"security": "allowlist", "ask": "off"}, ["refused", "refused"]),
        ({"security": "allowlist", "ask": "on-miss"}, ["done", "waiting"]),
        ({"security": "full", "timeoutSec": 60}, ["done", "done"]),
        ({"security": "full", "ask": "always"}, ["waiting", "waiting"]),
        ({"ask": "off"}, ["refused", "refused"]),
    ],
)
async def test_modes_in_both_spellings(start_hub, written, expected):
    hub, owner = await start_hub(tools={"exec": written}), caller(owner=True)

    outcomes = [await call_as(hub, owner, "exec", command=line) for line in ("ls", "touch m")]

    assert [outcome.status for outcome in outcomes] == expected
    assert (hub.workspace / "m").exists() == (expected[1] == "done")


async def test_an_agents_mode_overrides_the_general_one_in_the_other_spelling(start_hub):
    own = {"defaults": {"tools": {"exec": {"mode": "ask"}}}}
    hub = await start_hub(tools={"exec": {"security": "full"}}, agents=own)

    assert await why(hub, "touch m")


@pytest.mark.parametrize(
    "line",
    ["echo " + "$(ls " * 200 + ")" * 200, "env " * 50 + "ls", "ls;" * 3000],
    ids=["nested", "wrapped", "many"],
)
async def test_a_line_too_complex_to_judge_asks_and_cannot_slip_past_the_denylist(hub, line):
    assert "cannot be checked" in await why(hub, line)
    hub.configure(tools={"exec": {"mode": "full", "denylist": ["rm"]}})
    assert "denylist" in (await hub.call("exec", command=line)).text


async def test_git_asks_only_where_its_settings_name_a_program(hub):
    config = '[remote "origin"]\n\turl = ../command-filter\n[branch "include"]\n'
    make_files(hub.workspace / "sub/.git", {"HEAD": "", "config": config})
    assert await why(hub, "git status", workdir="sub") is None

    make_files(hub.workspace / "sub/.git", {"config": config + "[core]fsmonitor = ./x"})
    assert "sub/.git/config" in await why(hub, "git status", workdir="sub")


async def test_a_command_with_its_own_env_asks_and_shows_it(hub):
    await hub.call("exec", command="ls", env={"A": "b c"})

    (request,) = await hub.approvals()
    assert request["action"] == "A='b c' ls"
    assert "own environment" in request["why"]


async def test_a_program_that_the_agent_could_have_written_is_not_trusted(hub):
    make_files(hub.workspace, {"bin/ls": "#!/bin/sh\n"})
    (hub.workspace / "bin/ls").chmod(0o755)
    hub.configure(tools={"exec": {"pathPrepend": [str(hub.workspace / "bin")]}})

    assert "bin/ls" in await why(hub, "ls")


async def test_a_media_file_is_read_by_name_but_its_folder_is_not_listed(hub):
    assert await why(hub, f"tail {hub.home.media}/photo.jpg") is None
    assert "lists" in await why(hub, "ls", workdir=str(hub.home.media))


@pytest.mark.parametrize("mode", ["ask", "full"])
@pytest.mark.parametrize("who", [caller(), caller(owner=True, group=True)], ids=["guest", "group"])
async def test_private_notes_reach_neither_a_guest_nor_a_group(hub, who, mode):
    hub.configure(tools={"profile": "coding", "exec": {"mode": mode}})
    make_files(hub.workspace, dict.fromkeys(["USER.md", "MEMORY.md", "memory/a.md"], KEY))
    (hub.workspace / "link").symlink_to("memory")
    lines = ["cat USER.md", "cat *.md", "cat < MEMORY.md", "grep -r key", "grep -r key ..", "rg k"]
    lines += ["ls memory", "cat link/a.md", "cd sub; cat ../USER.md", "find . -exec cat {} +"]
    make_files(hub.workspace, {".git/HEAD": ""})
    lines += ["find sub -name none | xargs grep -r key"]
    lines += ["cp MEMORY.md x", "tar cf x .", "echo x >> MEMORY.md", "git log -p", "echo memory/*"]

    for line in lines:
        assert "shareMemory" in (await call_as(hub, who, "exec", command=line)).text, line
    assert (await call_as(hub, who, "exec", command="ls; grep -r memory sub; cat notes.txt")).ok
    hub.configure(agents={"defaults": {"shareMemory": True}})
    assert KEY in (await call_as(hub, who, "exec", command="cat USER.md")).text


async def test_a_guest_asks_before_reading_outside_the_workspace(hub):
    hub.configure(tools={"profile": "coding"})

    outcome = await call_as(hub, caller(language="zh"), "exec", command="ls ~/projects")

    assert outcome.status == "waiting"
    assert "工作区之外" in outcome.text


@pytest.mark.parametrize(
    ("shell", "runs", "asks"),
    [
        (
            r"C:\Windows\System32\cmd.exe",
            ["node -v && npm -v", "dir", "IPCONFIG /all", "git status", "npm run build 2>&1"],
            ["del x", "dir & del x", "echo %KEY%", "dir > x", "type a", "date", "npm run a|b"],
        ),
        ("pwsh", ["Get-Date", "node --version"], ["ls; rm x", "echo (rm x)", "cat ~/.ssh/a"]),
        (
            "/bin/zsh",
            ["node -v && npm -v", "ls -la ~/a | head -5", "grep 'a b' x 2>&1"],
            ["ls *(e:'rm x':)", "=rm x", "echo $(id)", "rm x", "cat ~/.ssh/a", "ls > x"],
        ),
        (
            "/bin/sh",
            ["df -h", "tail -n 50 /var/log/*.log", "grep -r x projects", "du -sh ~/*", "cat *"],
            [
                *["cat .ssh/a", "cat /home/ann/.s*/a", "grep -r x .", "grep -r x /home", "env"],
                *["cat /e?c/shadow", "cat ../ann/x", "cat /proc/*/environ", "cat a/.env"],
            ],
        ),
    ],
)
def test_lines_for_another_machine(shell, runs, asks):
    place = Place("node", OtherMachine(), OtherMachine.HOME, shell)
    rules = ExecRules(allowlist=("npm run *",))

    assert [line for line in runs if concerns_about(line, place, rules)] == []
    assert [line for line in asks if not concerns_about(line, place, rules)] == []


def test_the_denylist_holds_for_cmd():
    place = Place("node", OtherMachine(), "/", "cmd.exe")

    with pytest.raises(Refused, match="denylist"):
        concerns_about(r'dir & "C:\Git\GIT.exe" push', place, ExecRules(denylist=("git push",)))
