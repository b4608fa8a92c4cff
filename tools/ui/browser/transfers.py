"""Files that go into or come out of a page: uploads, downloads, screenshots and PDFs."""

import asyncio
import mimetypes
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from playwright.async_api import Download, Error, FloatRect, Page

from node_client.atomic_files import atomic_write
from tools.contract import File, Refused, ToolError
from tools.ui.browser.call_context import CallContext
from tools.ui.browser.params import BrowserArgs
from tools.web.addresses import web_url

# Chat apps and models refuse taller pictures.
MAX_SCREENSHOT_HEIGHT = 8000
DOWNLOAD_SECONDS = 300
_LOAD_PICTURES = """Promise.race([
  new Promise(done => setTimeout(done, 5000)),
  Promise.allSettled([...document.querySelectorAll("img[loading=lazy]")].map(picture => {
    picture.loading = "eager";
    return picture.decode();
  })),
]).then(() => {})"""
_HEIGHT = "document.documentElement.scrollHeight"


async def upload(call_context: CallContext, args: BrowserArgs) -> None:
    for path in call_context.paths:
        if not path.is_file():
            raise ToolError(f"{path} is not a file. Check the path.")
    element = await call_context.tab.find(args.ref, args.selector or "input[type=file]")
    if (await element.get_attribute("type") or "").lower() == "file":
        await element.set_input_files(call_context.paths)
    else:
        async with call_context.page.expect_file_chooser() as chooser:
            await element.click()
        await (await chooser.value).set_files(call_context.paths)
    call_context.said.append(f"Chose {', '.join(path.name for path in call_context.paths)}.")


async def download(call_context: CallContext, args: BrowserArgs) -> None:
    if args.ref or args.selector:
        # With Alt, Chromium saves a link's target even if it could show it.
        element = await call_context.tab.find(args.ref, args.selector)
        link = (await element.get_attribute("href") or "#").startswith(("#", "javascript:"))
        await element.click(no_wait_after=True, modifiers=[] if link else ["Alt"])
    elif args.url:
        await _save_link(call_context, web_url(args.url))
    else:
        raise ToolError("Give the 'ref' of a link or a button, or a 'url'.")
    await await_download(call_context)
    await _receive(
        call_context,
        call_context.tab.downloads.popleft(),
        call_context.paths[0] if call_context.paths else None,
    )


async def _save_link(call_context: CallContext, url: str) -> None:
    """Goes through the page, so that its cookies and the private-address rule apply."""
    scratch = await call_context.profile.context.new_page()
    scratch.on("download", lambda started: call_context.tab.downloads.append(started))
    try:
        await scratch.set_content("<a>file</a>")
        await scratch.locator("a").evaluate("(link, url) => { link.href = url }", url)
        await scratch.locator("a").click(modifiers=["Alt"], no_wait_after=True)
        await await_download(call_context)
        await _finished(call_context, call_context.tab.downloads[0])
    finally:
        call_context.profile.spawn(scratch.close())


async def await_download(call_context: CallContext) -> None:
    deadline = time.monotonic() + call_context.patience
    while not call_context.tab.downloads:
        if call_context.tab.failure or time.monotonic() > deadline:
            raise call_context.tab.failure or ToolError(
                "No download began. Take a snapshot to see what the page did."
            )
        await asyncio.sleep(0.05)


async def collect_downloads(call_context: CallContext) -> None:
    """Keeps what a click downloaded without being asked to."""
    while call_context.tab.downloads:
        try:
            await _receive(call_context, call_context.tab.downloads.popleft(), None)
        except ToolError as error:
            call_context.said.append(str(error))
            call_context.state = "failed"


async def _receive(call_context: CallContext, started: Download, target: Path | None) -> None:
    name = _file_name(call_context.logins.redact(started.suggested_filename))
    file = _destination(call_context, target, name, mimetypes.guess_type(name)[0])
    source = await _finished(call_context, started)
    await _write(file, source)
    with suppress(Error):
        await started.delete()
    _hand_over(call_context, file, "Downloaded")


async def _finished(call_context: CallContext, started: Download) -> Path:
    limit = call_context.config.max_download_bytes
    too_large = ToolError(f"The download is over {limit:,} bytes (browser.maxDownloadBytes).")
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    finishing = call_context.profile.spawn(started.path())
    try:
        # Playwright reports no progress, so the growing file is measured.
        while not (await asyncio.wait([finishing], timeout=0.25))[0]:
            if _largest(call_context.profile.folder.downloads) > limit:
                raise too_large
            if time.monotonic() > deadline:
                raise ToolError(f"The download took over {DOWNLOAD_SECONDS} s. Try again later.")
        path: Path = finishing.result()
    except Error:
        failure = call_context.profile.socks_proxy.failure(urlsplit(started.url).hostname or "")
        raise failure or ToolError("The download failed. Check the address and login.") from None
    finally:
        if not finishing.done():
            call_context.profile.spawn(started.cancel())
    if await asyncio.to_thread(os.path.getsize, path) > limit:
        await started.delete()
        raise too_large
    return path


def _largest(folder: Path) -> int:
    with suppress(OSError):
        return max((file.stat().st_size for file in folder.glob("*.crdownload")), default=0)
    return 0


async def screenshot(call_context: CallContext, args: BrowserArgs) -> None:
    page, target = call_context.page, call_context.paths[0] if call_context.paths else None
    kind: Literal["png", "jpeg"] = "png" if target and target.suffix.lower() == ".png" else "jpeg"
    quality, mask = None if kind == "png" else 85, call_context.logins.echoes(page)
    timeout = call_context.patience * 1000
    if args.ref or args.selector:
        element = await call_context.tab.find(args.ref, args.selector)
        data = await element.screenshot(type=kind, quality=quality, mask=mask, timeout=timeout)
    else:
        if args.full_page:
            await page.evaluate(_LOAD_PICTURES)
        clip = FloatRect(x=0, y=0, width=4000, height=MAX_SCREENSHOT_HEIGHT)
        data = await page.screenshot(
            type=kind,
            quality=quality,
            mask=mask,
            full_page=args.full_page,
            clip=clip if args.full_page else None,
            scale="css",
            timeout=timeout,
        )
        if args.full_page and await page.evaluate(_HEIGHT) > MAX_SCREENSHOT_HEIGHT:
            call_context.said.append(
                f"The picture ends at {MAX_SCREENSHOT_HEIGHT} px; pdf has it all."
            )
    name = "screenshot.png" if kind == "png" else "screenshot.jpg"
    file = _destination(call_context, target, name, f"image/{kind}")
    await _write(file, data)
    _hand_over(call_context, file, "Took a screenshot for the person:")


async def shows_pdf(page: Page) -> bool:
    return bool(await page.evaluate("document.contentType") == "application/pdf")


async def pdf(call_context: CallContext, args: BrowserArgs) -> None:
    # Printing would give a picture of the viewer, not the file.
    if not call_context.tab.downloads and await shows_pdf(call_context.page):
        await _save_link(call_context, call_context.page.url)
    if call_context.tab.downloads and (args.url or await shows_pdf(call_context.page)):
        await _receive(
            call_context,
            call_context.tab.downloads.pop(),
            call_context.paths[0] if call_context.paths else None,
        )
        return
    for echo in call_context.logins.echoes(call_context.page):
        if await echo.count():
            raise Refused("This page shows a stored secret, so it is not saved as a PDF.")
    name = f"{_file_name(call_context.logins.redact(await call_context.page.title()))}.pdf"
    file = _destination(
        call_context, call_context.paths[0] if call_context.paths else None, name, "application/pdf"
    )
    await call_context.page.evaluate(_LOAD_PICTURES)
    await _write(file, await call_context.page.pdf(format="A4", print_background=True))
    _hand_over(call_context, file, "Saved the PDF as")


def _file_name(text: str) -> str:
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]+', "_", text).strip(" .")[-60:] or "page"


def _destination(
    call_context: CallContext, target: Path | None, name: str, mime: str | None
) -> File:
    mime = mime or "application/octet-stream"
    if target is None:
        return call_context.media.reserve(mime, name)
    # A name that the page chose has not been judged by the file rules.
    if target.is_dir():
        raise ToolError(f"{target} is a folder. Give a file's path, such as {target / name}.")
    if target.exists():
        call_context.said.append(f"This replaces the earlier {target.name}.")
    return File(path=target, mime=mime, name=target.name)


async def _write(file: File, content: bytes | Path) -> None:
    def write() -> None:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(file.path) as draft:
            if isinstance(content, Path):
                with content.open("rb") as source:
                    shutil.copyfileobj(source, draft)
            else:
                draft.write(content)

    try:
        await asyncio.to_thread(write)
    except OSError as error:
        raise ToolError(
            f"Could not write {file.path}: {error.strerror}. Choose another path."
        ) from None


def _hand_over(call_context: CallContext, file: File, verb: str) -> None:
    call_context.files.append(file)
    call_context.details["path"] = str(file.path)
    call_context.said.append(f"{verb} {file.path}")
