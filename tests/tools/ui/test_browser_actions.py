"""What can be done on a page, in real Chromium."""

import re

import pytest
from PIL import Image

from tests.support.web import ref
from tests.support.website import Answer
from tools.contract import ToolError

pytestmark = pytest.mark.usefixtures("chromium_program")

FORM = """<form action="/sent"><input name="who" aria-label="Who">
<select name="city" aria-label="City"><option>Leeds<option value="sh">上海</select>
<input type="checkbox" name="news" aria-label="News"><button>Send</button></form>"""


async def test_a_form_is_filled_in_and_sent(web, site):
    site.add("/sent", "Thank you")
    page = await web.browse("open", url=site.add("/form", FORM))

    await web.browse("type", ref=ref(page, "Who"), text="李 Ann")
    with pytest.raises(ToolError, match="Choose from: Leeds, 上海"):
        await web.browse("select", ref=ref(page, "City"), text="Paris")
    await web.browse("select", ref=ref(page, "City"), text="上海")
    assert '"News" [checked]' in (await web.browse("click", ref=ref(page, "News"))).text
    sent = await web.browse("press", ref=ref(page, "Who"), text="ENTER")

    assert "Thank you" in sent.text
    assert site.asked("/sent")[0].query == {"who": "李 Ann", "city": "sh", "news": "on"}
    with pytest.raises(ToolError, match="not on the page now"):
        await web.browse("click", ref=ref(page, "Send"))
    assert '"Send"' in (await web.browse("back")).text


async def test_openclaws_spellings_do_the_same(web, site):
    site.add("/sent", "Thank you")
    page = await web.browse("open", targetUrl=site.add("/form", FORM), target="host")
    fields = [{"ref": ref(page, "Who"), "value": "Bo"}, {"ref": ref(page, "News"), "value": True}]
    steps = [{"kind": "fill", "fields": fields}, {"kind": "click", "ref": ref(page, "Send")}]

    await web.browse(
        "act", targetId=page.details["targetId"], request={"kind": "batch", "actions": steps}
    )
    title = await web.browse("act", request={"kind": "evaluate", "fn": "() => document.title"})

    assert site.asked("/sent")[0].query == {"who": "Bo", "city": "Leeds", "news": "on"}
    assert 'Result: "sent"' in title.text


async def test_clicks_work_by_coordinates_and_in_frames_and_late_text_is_waited_for(web, site):
    inner = site.add("/inner", "<button onclick='this.textContent=`Pressed`'>Inside</button>")
    body = f"""<canvas style="position:fixed;left:500px;top:300px" onclick="console.log('hit');
      setTimeout(() => document.body.append('Arrived'), 500)"></canvas>
      <iframe src="{inner.replace("localhost", "other.localhost")}"></iframe>"""
    await web.browse("open", url=site.add("/map", body))

    await web.browse("click", x=520, y=320)
    page = await web.browse("wait", text="Arrived")

    assert "Arrived" in page.text
    assert "Pressed" in (await web.browse("click", ref=ref(page, "Inside"))).text
    assert "log: hit" in (await web.browse("console")).text
    with pytest.raises(ToolError, match=r"Timeout.*snapshot"):
        await web.browse("wait", text="Never", timeoutMs=300)


async def test_an_action_never_lands_on_another_page_than_was_meant(web, site):
    keep = await web.browse("open", url=site.add("/keep", "<button>Keep</button>"))
    delete = await web.browse("open", url=site.add("/delete", "<button>Delete</button>"))

    with pytest.raises(ToolError, match="not on the page now"):
        await web.browse("click", ref=ref(keep, "Keep"))
    with pytest.raises(ToolError, match="takes no 'url'"):
        await web.browse("click", url=site.url("/keep"), ref=ref(delete, "Delete"))
    title = await web.browse("evaluate", url=site.url("/keep"), text="return document.title")
    assert 'Result: "keep"' in title.text

    await web.browse("evaluate", text="window.runs = (window.runs ?? 0) + 1001")
    rest = await web.browse("evaluate", text="window.runs = (window.runs ?? 0) + 1001", offset=1)
    assert "Result: 001" in rest.text


async def test_a_code_is_typed_across_boxes_of_one_digit(web, site):
    box = '<input maxlength="1" aria-label="Digit" onkeyup="this.nextElementSibling.focus()">'
    page = await web.browse(
        "open", url=site.add("/code", f"<form>{box * 4}<button></button></form>")
    )

    typed = await web.browse("type", ref=ref(page, "Digit"), text="4829")

    assert re.findall(r'"Digit".*: (\d)', typed.text) == list("4829")


async def test_a_page_that_is_a_pdf_is_saved_as_it_is(web, site):
    [printed] = (await web.browse("pdf", url=site.url("/jobs"), path="invoice.pdf")).files
    original = printed.path.read_bytes()
    shown = await web.browse(
        "navigate", url=site.add("/i.pdf", Answer(original, "application/pdf"))
    )
    assert "This is a PDF" in shown.text

    assert "replaces" in (await web.browse("pdf", path="invoice.pdf")).text

    assert printed.path.read_bytes() == original
    with pytest.raises(ToolError, match="is a folder"):
        await web.browse("pdf", path="Desktop/")


async def test_hover_drag_and_resize_reach_the_page(web, site):
    body = """<button onmouseenter="this.after('Menu open')">Menu</button>
      <h1 draggable="true" ondragstart="event.dataTransfer.setData('text', 'tea')">Tea</h1>
      <h2 ondragover="return false" ondrop="this.after('Dropped'); return false">Basket</h2>
      <script>onresize = () => document.body.append(`Width ${innerWidth}`)</script>"""
    page = await web.browse("open", url=site.add("/board", body))

    assert "Menu open" in (await web.browse("hover", ref=ref(page, "Menu"))).text
    dragged = await web.browse("drag", startRef=ref(page, "Tea"), endRef=ref(page, "Basket"))
    assert "Dropped" in dragged.text
    await web.browse("resize", width=400, height=700)
    assert "Width 400" in (await web.browse("wait", text="Width 400")).text


async def test_a_new_tab_is_named_and_a_huge_snapshot_is_capped_and_paged(web, site):
    rows = "".join(f"<tr><td>Row {n}<td>{n * 7}" for n in range(5000))
    url = site.add("/big", f'<a href="/jobs" target="_blank">Board</a><table>{rows}</table>')
    page = await web.browse("open", url=url)
    assert len(page.text) < 13_000 and "Row 0 | 0" in page.text

    more = await web.browse("snapshot", offset=page.details["nextOffset"])
    last = int(page.text.rpartition("Row ")[2].split()[0])
    assert f"Row {last + 1} |" in more.text and f"Row {last} |" not in more.text

    opened = await web.browse("click", ref=ref(page, "Board"))
    assert "A new tab opened: t2" in opened.text and "Data analyst" in opened.text
    assert [tab["title"] for tab in (await web.browse("tabs")).details["tabs"]] == [
        "big",
        "招聘 Jobs",
    ]
    assert "t1 (current)" in (await web.browse("close")).text


async def test_scrolling_shows_the_part_that_is_in_view(start_web, site):
    web = await start_web(browser={"snapshotMaxChars": 1000})
    lines = "".join(f'<p style="height:100px;margin:0">Line {n}.</p>' for n in range(200))
    await web.browse("open", url=site.add("/long", lines))

    text = (await web.browse("scroll", y=10_000)).text

    assert "Line 100." in text and "Line 0." not in text


async def test_a_page_that_answers_with_an_error_is_shown_as_a_failed_call(web, site):
    missing = await web.browse("open", url=site.url("/missing"))

    assert (missing.state, "HTTP 404" in missing.text) == ("failed", True)


async def test_dialogs_wait_for_an_answer_and_a_window_may_close_itself(web, site):
    site.add("/popup", "<button onclick='window.close()'>Done</button>")
    body = """<button onclick="this.after(confirm('Empty the basket?') ? 'emptied' : 'kept')">Empty
      </button><button onclick="alert('Hello ' + prompt('Name?'))">Greet</button>
      <button onclick="window.open('/popup')">Pay</button>"""
    page = await web.browse("open", url=site.add("/ask", body))

    assert "Empty the basket?" in (await web.browse("click", ref=ref(page, "Empty"))).text
    blocked = await web.browse("click", ref=ref(page, "Greet"))
    assert "Nothing was done" in blocked.text
    assert (page.state, blocked.state) == ("done", "failed")
    assert "kept" in (await web.browse("dialog", accept=False)).text
    await web.browse("click", ref=ref(page, "Greet"))
    assert "Hello Ann" in (await web.browse("dialog", text="Ann")).text

    popup = await web.browse("click", ref=ref(page, "Pay"))
    back = await web.browse("click", ref=ref(popup, "Done"))
    if back.details["tab"] == popup.details["tab"]:
        back = await web.browse("wait", text="Greet")
    assert back.details["tab"] == page.details["tab"] and '"Greet"' in back.text


async def test_files_go_up_and_come_down(start_web, site):
    web = await start_web(browser={"maxDownloadBytes": 1000})
    (web.workspace / "简历.txt").write_text("ten years of milling")
    site.add("/sent", "Received")
    site.add("/note.txt", lambda request: Answer(f"for {request.user}", "text/plain"))
    site.add("/list.csv", Answer("a,b", "text/csv"))
    big = site.add("/big.zip", Answer(bytes(5000), "application/zip"))
    body = """<script>document.cookie = "user=ann"</script><a href="/note.txt">Note</a>
      <a href="/list.csv">List</a><form method="post" action="/sent" enctype="multipart/form-data">
      <input type="file" name="cv" hidden onchange="form.submit()">
      <button type="button" onclick="cv.click()">Attach</button></form>"""
    page = await web.browse("open", url=site.add("/files", body))

    await web.browse("download", ref=ref(page, "Note"), path="saved/note.txt")
    assert (web.workspace / "saved/note.txt").read_text() == "for ann"
    [by_url] = (await web.browse("download", url=site.url("/note.txt"))).files
    assert by_url.path.read_text() == "for ann"
    [clicked] = (await web.browse("click", ref=ref(page, "List"))).files
    assert (clicked.name, clicked.path.read_text()) == ("list.csv", "a,b")
    with pytest.raises(ToolError, match="maxDownloadBytes"):
        await web.browse("download", url=big)

    with pytest.raises(ToolError, match="not a file"):
        await web.browse("upload", ref=ref(page, "Attach"), path="missing.txt")
    assert "Received" in (await web.browse("upload", ref=ref(page, "Attach"), path="简历.txt")).text
    assert b"ten years of milling" in site.asked("/sent")[0].body


async def test_only_a_model_that_can_see_gets_the_small_picture(web, site):
    assert (
        await web.browse("open", url=site.add("/tall", "<p style='height:9000px'>x"))
    ).files == ()

    [small] = (await web.seeing().browse("snapshot")).files
    whole = await web.seeing().browse("screenshot", fullPage=True)

    assert not small.for_person and Image.open(small.path).size == (640, 400)
    assert [Image.open(file.path).size for file in whole.files if file.for_person] == [(1280, 8000)]
    assert "ends at 8000" in whole.text
    web.configure(browser={"autoScreenshot": False, "evaluateEnabled": False})
    assert (await web.seeing().browse("snapshot")).files == ()
    with pytest.raises(ToolError, match="evaluateEnabled"):
        await web.browse("evaluate", text="1")


async def test_paths_outside_the_workspace_and_credentials_wait_for_the_owner(web, tmp_path):
    for action, path in [
        ("pdf", tmp_path / "a.pdf"),
        ("download", tmp_path / "a.zip"),
        ("screenshot", tmp_path / "a.png"),
        ("upload", web.folder / "secrets.json"),
    ]:
        assert (await web.hub.call("browser", action=action, path=str(path))).approval_id
