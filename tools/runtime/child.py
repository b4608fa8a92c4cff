"""One running program and all that it starts.

Threads move its bytes: that works on every event loop and system, keeps a flood of output off
the loop, and lets the exit be seen apart from the pipe, which a grandchild may hold on to.
"""

import asyncio
import os
import selectors
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from node_client.process_tree import JOB_MARK, freeze, kill_tree, session_lives
from tools.contract import ToolError
from tools.runtime.output import Output


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str] | str
    folder: Path
    environment: Mapping[str, str]
    encoding: str
    remove: Sequence[str] = ()
    """A command that ends what killing `argv` leaves behind, such as a container."""


def host_shell() -> str:
    if sys.platform == "win32":
        return os.environ.get("COMSPEC", "cmd.exe")
    return shutil.which("bash") or "/bin/sh"


def on_host(
    line: str, folder: Path, environment: Mapping[str, str], encoding: str | None
) -> Launch:
    if sys.platform == "win32":
        if "\n" in line:
            raise ToolError("cmd.exe runs only one line. Join them with &&, or write a .cmd file.")
        # With /s, cmd.exe drops the outer quotes and takes the rest as it is.
        return Launch(f'"{host_shell()}" /d /s /c "{line}"', folder, environment, encoding or "oem")
    # Without PWD the shell takes the folder's real path, as the analysis did.
    argv = [host_shell(), "-c", "--", line]
    return Launch(argv, folder, environment, encoding or sys.getfilesystemencoding())


def kill_command(mark: str, remove: Sequence[str], leader: int | None = None) -> None:
    """Ends a command's processes, and its container if it has one. Blocks."""
    # An engine's client would pass SIGTERM on to the shell inside, which may trap it and go on.
    kill_tree(leader, mark, gently=not remove)
    if remove:
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(remove, capture_output=True, timeout=30, check=False)


class Child:
    def __init__(
        self, launch: Launch, mark: str, output: Output, *, pty: bool, stdin: bool
    ) -> None:
        self.pty = pty
        self._launch, self._mark, self._output = launch, mark, output
        self._loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[int] = self._loop.create_future()
        """Done once the program, and whatever it left running, has ended."""
        self.outlived: asyncio.Future[int] = self._loop.create_future()
        """Done, with the program's exit code, if it ended and left something running."""
        self._killing, self._killed = False, threading.Event()
        self._drained = threading.Event()
        self._input: SimpleQueue[bytes | None] = SimpleQueue()
        self.takes_input = pty or stdin
        writer = self._start_on_terminal() if pty else self._start_on_pipes(stdin)
        self._session: int | None = self.pid
        threading.Thread(target=self._pump, daemon=True).start()
        threading.Thread(target=self._wait, daemon=True).start()
        if writer is not None:
            threading.Thread(target=self._type, args=(writer,), daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def _spawn(self, argv: Sequence[str] | str, stdin: int, stdout: int, **extra: str) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        self._process = subprocess.Popen(
            argv,
            cwd=self._launch.folder,
            env={**extra, **self._launch.environment, JOB_MARK: self._mark},
            stdin=stdin,
            stdout=stdout,
            stderr=stdout,
            start_new_session=True,
            creationflags=flags,
        )

    def _start_on_pipes(self, stdin: bool) -> int | None:
        self._reader, their_output = os.pipe()
        their_input, writer = os.pipe()
        try:
            self._spawn(
                self._launch.argv, their_input if stdin else subprocess.DEVNULL, their_output
            )
        except BaseException:
            os.close(self._reader)
            stdin = False
            raise
        finally:
            for end in (their_input, their_output, *(() if stdin else (writer,))):
                os.close(end)
        return writer if stdin else None

    def _start_on_terminal(self) -> int:
        if sys.platform == "win32":
            raise ToolError("pty is not available on Windows. Run the command without it.")
        import termios

        self._reader, terminal = os.openpty()
        try:
            termios.tcsetwinsize(terminal, (40, 120))
            # A session's leader gets the terminal that it opens by name, which makes Ctrl-C work.
            adopt = ["/bin/sh", "-c", 'exec "$@" 0<>"$0"', os.ttyname(terminal)]
            self._spawn([*adopt, *self._launch.argv], terminal, terminal, TERM="xterm")
        except BaseException:
            os.close(self._reader)
            raise
        finally:
            os.close(terminal)
        return os.dup(self._reader)

    def _pump(self) -> None:
        with suppress(OSError):  # A terminal ends with EIO.
            while data := os.read(self._reader, 1 << 16):
                self._output.feed(data)
        self._drained.set()
        self._process.wait()  # Closing a terminal early would hang up on the program.
        os.close(self._reader)

    def _wait(self) -> None:
        code = self._process.wait()
        if self._killing and code < 0:
            code = -signal.SIGTERM  # One code for a stop, whether a shell or a program took it.
        for _ in range(10):
            if self._drained.wait(0.5) or not self._output_waits():
                break
        self.takes_input = False
        self._input.put(None)
        # A pause first, since a process that is about to detach or to end does not count.
        if self._lingers() and not self._killed.wait(0.3) and self._lingers():
            if not self._killing:
                self._report(self.outlived, code)
            while not self._killed.wait(0.5) and self._lingers():
                pass
            code = -signal.SIGTERM if self._killing else code
        self._output.close()
        self._report(self.exited, code)

    def _lingers(self) -> bool:
        """A daemon that has left both the session and the output is no longer the command's."""
        if self._session and session_lives(self._session):
            return True
        if sys.platform != "win32":
            self._session = None  # Its number may now go to another process.
        return not self._drained.is_set()

    def _report(self, future: asyncio.Future[int], code: int) -> None:
        with suppress(RuntimeError):  # The loop is gone.
            self._loop.call_soon_threadsafe(future.set_result, 128 - code if code < 0 else code)

    def _output_waits(self) -> bool:
        if sys.platform == "win32":
            return False
        with suppress(OSError, ValueError), selectors.DefaultSelector() as waiting:
            waiting.register(self._reader, selectors.EVENT_READ)
            return bool(waiting.select(0))
        return False

    def _type(self, writer: int) -> None:
        with suppress(OSError), open(writer, "wb") as pipe:
            while (data := self._input.get()) is not None:
                pipe.write(data)
                pipe.flush()

    def send(self, text: str) -> None:
        self._input.put(text.encode(self._launch.encoding, "replace"))

    def end_input(self) -> None:
        self.takes_input = self.pty
        self._input.put(b"\x04" if self.pty else None)

    def interrupt(self) -> None:
        """Ctrl-C for a program that has no terminal."""
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.send_signal(signal.CTRL_BREAK_EVENT)
            else:
                os.killpg(self.pid, signal.SIGINT)

    def freeze(self) -> None:
        """Takes effect at once, while `kill`, which must follow, may wait for a thread."""
        if leader := self._session:
            freeze(leader)

    async def kill(self) -> None:
        self._killing = True
        try:
            await asyncio.to_thread(kill_command, self._mark, self._launch.remove, self._session)
        finally:
            self._killed.set()
