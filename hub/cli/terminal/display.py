"""Showing a conversation: as live Markdown in a terminal, as plain text in a pipe."""

import time
from typing import Any

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.segment import Segment
from rich.spinner import Spinner
from rich.text import Text

from hub.cli.terminal.markdown import ChatMarkdown
from hub.core.escaping import printable

_RESULT_LINES = 12
_RESULT_WIDTH = 300
# Only the end of a streaming reply is on screen, so only that is worth laying out.
_PREVIEW_CHARACTERS = 6000


class Screen:
    def __init__(self) -> None:
        self._console = Console(highlight=False)
        self._streamed = ""
        self._held: list[tuple[str, str, list[dict[str, Any]]]] = []
        self._paths_shown: set[str] = set()
        self._doing = ""
        self._since = 0.0
        self._spinner = Spinner("dots", style="dim")
        self._live: Live | None = None

    @property
    def is_terminal(self) -> bool:
        return self._console.is_terminal

    def working(self, what: str) -> None:
        self._doing, self._since = what, time.monotonic()
        if self.is_terminal and self._live is None:
            self._live = Live(self, console=self._console, transient=True, refresh_per_second=10)
            self._live.start()

    def still_working(self, what: str) -> None:
        """The same wait goes on, and so does its clock."""
        self._doing = what

    def rest(self) -> None:
        self.keep_text()
        if self._live:
            self._live.stop()
            self._live = None
        held, self._held = self._held, []
        for aside in held:
            self.line("")
            self.aside(*aside)
        self._paths_shown.clear()

    def text(self, piece: str) -> None:
        self._streamed += printable(piece)
        if not self.is_terminal:
            print(printable(piece), end="", flush=True)

    def keep_text(self) -> None:
        """What has streamed so far stays on screen."""
        streamed, self._streamed = self._streamed, ""
        if streamed and self.is_terminal:
            self._console.print(ChatMarkdown(streamed))
        elif streamed:
            print(flush=True)

    def drop_text(self) -> None:
        if self.is_terminal:
            self._streamed = ""
        self.keep_text()

    def tool_started(self, line: str) -> None:
        self.keep_text()
        self.line(f"> {line}", "cyan")

    def tool_finished(self, event: dict[str, Any]) -> None:
        lines = [line[:_RESULT_WIDTH] for line in printable(event["text"]).splitlines()]
        if len(lines) > _RESULT_LINES:
            left_out = f"… {len(lines) - _RESULT_LINES + 1} more lines"
            lines = [*lines[: _RESULT_LINES - 4], left_out, *lines[-3:]]
        shown = "\n".join(f"  {line}" for line in lines)
        self.line(shown, "dim" if event["status"] == "done" else "red")
        self._paths_shown |= {file["path"] for file in event["files"] if file["path"] in shown}

    def aside(self, label: str, text: str, files: list[dict[str, Any]]) -> None:
        """A message that is no part of the turn. It waits for a reply that is streaming."""
        if self._streamed:
            self._held.append((label, text, files))
            return
        self.line(f"{label}:", "bold magenta")
        self.message(text, files)
        self.line("")

    def message(self, text: str, files: list[dict[str, Any]]) -> None:
        text = printable(text)
        streamed = self._streamed.rstrip()
        if streamed and text.startswith(streamed):
            self.text(text[len(self._streamed) :])
            self.keep_text()
        elif text:
            self.keep_text()
            self.text(text)
            self.keep_text()
        for file in files:
            if file["path"] not in text and file["path"] not in self._paths_shown:
                self.line(f"Saved: {file['path']}", "green")

    def line(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self._streamed:
            preview = ChatMarkdown(self._streamed[-_PREVIEW_CHARACTERS:])
            for line in console.render_lines(preview, options, pad=False)[
                -max(console.height - 3, 1) :
            ]:
                yield from (*line, Segment.line())
        seconds = time.monotonic() - self._since
        clock = f" {seconds:.0f} s, Ctrl-C stops it" if seconds >= 2 else ""
        self._spinner.update(text=Text(self._doing + clock, "dim"))
        yield self._spinner
