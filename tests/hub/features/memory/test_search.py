import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.features.memory.chunking import MAX_CHARACTERS, passages
from hub.features.memory.index import Index
from tests.support.callers import write

NOTES = """\
- 备用钥匙在厨房NAS旁边
- 我的猫的名字是咪咪
- 结婚照片在书房的抽屉里
- 予備の鍵は玄関の植木鉢の下にあります
- コーヒーはブラックが好き
- 여권은 서랍에 있다
- The spare keys hang behind the fridge.
- Ada is running a marathon in May.
- Wi-Fi password: hunter2
- The boiler was serviced in March; the boiler man is Raúl.
- Will lands on Friday.
- The tea is in the blue tin.
- Die Fahrradschlüssel liegen im Keller.
- गाड़ी की चाबी मेज़ पर है

## Dentist
Dr Osei, 555-0134
"""
QUESTIONS = {
    "钥匙": "备用钥匙",
    "厨房钥匙": "备用钥匙",
    "nas": "备用钥匙",
    "ＮＡＳ旁边有什么？": "备用钥匙",
    "我的备用钥匙放在哪里了？": "备用钥匙",
    "猫": "咪咪",
    "我的猫叫什么": "咪咪",
    "家里的猫叫什么": "咪咪",
    "when does Will arrive?": "Will lands",
    "鍵はどこですか": "予備の鍵",
    "ｺｰﾋｰ": "コーヒー",
    "여권 어디": "여권은",
    "Where did I put the spare key?": "fridge",
    "who runs marathons": "Ada",
    "wifi": "hunter2",
    "what's the WI-FI password?!": "hunter2",
    "raul": "Raúl",
    'boiler" OR (NEAR* -tea:^ AND': "boiler",
    "Fahrrad": "Keller",
    "चाबी": "मेज़",
    "dentist's number": "555-0134",
}


async def found(hub, query, **more):
    return (await hub.call("memory_search", query=query, **more)).details["results"]


async def test_finds_words_forms_and_whole_questions_in_any_script(start_hub):
    hub = await start_hub()
    write(hub.workspace / "memory/house.md", NOTES)

    for question, expected in QUESTIONS.items():
        results = await found(hub, question)
        assert results and expected in results[0]["snippet"], question
    for question in ("护照", "where is the zebra?", "?!*", " "):
        assert await found(hub, question) == [], question


async def test_a_result_names_the_file_and_lines_that_memory_get_reads(start_hub):
    hub = await start_hub()
    write(hub.workspace / "memory/car/service.md", "# Car\n\nThe tyres are\nin the loft.\n\nEnd.\n")

    reply = await hub.call("memory_search", query="tyre")
    page = await hub.call("memory_get", path="memory/car/service.md", lines=2, **{"from": 3})
    beyond = await hub.call("memory_get", path="memory/car/service.md", **{"from": 9})

    assert reply.text == "memory/car/service.md:3-4 (Car)\nThe tyres are\nin the loft."
    assert page.text == "The tyres are\nin the loft.\n[6 lines in all; continue with from=5]"
    assert "has 6 lines" in beyond.text


@pytest.mark.parametrize("other_files", [0, 400])
async def test_the_next_search_sees_every_edit_made_by_hand(start_hub, other_files):
    hub = await start_hub()
    for number in range(other_files):
        write(hub.workspace / f"memory/old/{number}.md", f"Entry {number}")
    note = write(hub.workspace / "memory/a.md", "The code is alpha")

    async def places(word):
        return [result["path"] for result in await found(hub, word)]

    assert await places("alpha") == ["memory/a.md"]
    before = note.stat()
    write(note, "The code is gamma and")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (await places("alpha"), await places("gamma")) == ([], ["memory/a.md"])
    note.rename(hub.workspace / "MEMORY.md")
    assert await places("gamma") == ["MEMORY.md"]
    write(hub.workspace / "shared-notes/new/b.md", "delta")
    assert await places("delta") == ["shared-notes/new/b.md"]
    shutil.rmtree(hub.workspace / "shared-notes")
    (hub.workspace / "MEMORY.md").unlink()
    assert await places("delta gamma") == []


async def test_files_saved_on_windows_give_the_same_result(start_hub):
    hub = await start_hub()
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        write(hub.workspace / "MEMORY.md", "# Café\r\n\r\n- 钥匙 is here\r\n", encoding)
        reply = await hub.call("memory_search", query="钥匙")
        assert reply.text == "MEMORY.md:3 (Café)\n- 钥匙 is here"


async def test_files_that_cannot_be_searched_are_named(start_hub):
    hub = await start_hub()
    write(hub.workspace / "memory/legacy.md", "钥匙在厨房", "gbk")
    write(hub.workspace / "memory/huge.md", "x" * 5_000_001)

    reply = await hub.call("memory_search", query="钥匙")

    assert "memory/legacy.md has characters that cannot be read; save it as UTF-8" in reply.text
    assert "memory/huge.md is larger than 5 MB" in reply.text


async def test_memory_get_reads_nothing_but_notes(start_hub):
    hub = await start_hub()
    write(hub.workspace / "plans.md", "not a note")
    write(hub.workspace / "memory/a.md", "a note")
    (hub.workspace / "memory/link.md").symlink_to(hub.home.config)

    for path in (
        "plans.md",
        "memory/../plans.md",
        "memory/link.md",
        str(hub.home.config),
        "memory",
    ):
        assert "no note file" in (await hub.call("memory_get", path=path)).text
    assert await found(hub, "gateway") == []
    assert (await hub.call("memory_get", path=str(hub.workspace / "memory/a.md"))).text == "a note"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    write(folder / "MEMORY.md", NOTES)
    index = Index(folder)
    index.refresh()
    yield index
    index.close()


@given(
    st.text(
        st.sampled_from("\"'*^:()-+{}\\\0 _,.") | st.characters(max_codepoint=0xD7FF), max_size=20
    )
)
def test_no_punctuation_breaks_a_search(index, noise):
    hits = index.search(f"{noise} marathon {noise}", 50, private=True)
    assert any("Ada" in hit.text for hit in hits)


LINES = st.sampled_from(["", "# A", "## B", "- item", "  more", "```", "text", "| a |", "y" * 900])


@given(st.lists(LINES, max_size=25))
def test_every_line_is_in_a_passage_with_the_right_numbers(lines):
    parts = list(passages(lines))
    for part in parts:
        assert part.text in "\n".join(lines[part.first - 1 : part.last])
        assert len(part.text) <= MAX_CHARACTERS
    for number, line in enumerate(lines, start=1):
        if line and not line.startswith("#"):
            assert any(part.first <= number <= part.last for part in parts)
