"""Tries a model as a turn would use it, for the page's model form and for doctor."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hub.core.agent.tool_call_repair import calls_in
from hub.core.dispatch.tool_registry import ToolSchema
from hub.core.errors import HubError
from hub.core.providers.catalog import Catalog, Model
from hub.core.providers.request import Answer, ModelError, Request, reply_message
from hub.core.store.sessions import Message
from tools.contract import File
from tools.translation import Language, Strings

if TYPE_CHECKING:
    from hub.core.providers.connection import Connection

STRINGS = Strings(__file__)
SMALLEST_WINDOW = 4096
_SECONDS = 120
_PING = ToolSchema(
    "ping",
    "Checks the connection.",
    {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
)
_REQUEST = Request(
    system="You are checking a connection. Use the tool once, then say in a word what it answered.",
    messages=[Message(role="user", text='Call ping with the word "hello".')],
    tools=[_PING],
    max_tokens=1024,
    think=False,
)


@dataclass(frozen=True)
class Trial:
    model: Model
    calls_tools: bool

    def warnings(self, language: Language = "en") -> list[str]:
        """What will hold the model back."""
        model, warnings = self.model, []
        if not self.calls_tools:
            warnings.append(STRINGS["no_tools"].render(language, model=model.ref))
        if model.window < SMALLEST_WINDOW:
            small = STRINGS["small_window"].render(
                language, model=model.ref, has=f"{model.window:,}", needs=f"{SMALLEST_WINDOW:,}"
            )
            warnings.append(f"{small} {model.how_to_widen}")
        return warnings


async def try_model(catalog: Catalog, ref: str) -> Trial:
    """Raises HubError if the model does not answer, or fails once it has a tool's result."""
    model = await catalog.look_up(ref)
    async with _connected(model) as connection:
        return Trial(model, await _round_trip(connection, model))


async def sees_pictures(model: Model) -> bool:
    """Shows it one, since some servers drop a picture without a word."""
    with tempfile.TemporaryDirectory() as folder:
        picture = File(path=Path(folder, "picture.png"), mime="image/png")
        await asyncio.to_thread(_paint, picture.path)
        question = "Which two colours does this picture have?"
        request = replace(
            _REQUEST,
            system="Answer briefly, in English.",
            messages=[Message(role="user", text=question, files=(picture,))],
            tools=(),
        )
        try:
            async with _connected(model) as connection:
                said = (await _ask(connection, model, request)).text.lower()
        except HubError:
            return False
    return "yellow" in said and bool(re.search("purple|violet", said))


def _paint(path: Path) -> None:
    from PIL import Image

    image = Image.new("RGB", (224, 224), "yellow")
    image.paste("purple", (112, 0, 224, 224))
    image.save(path)


async def _round_trip(connection: "Connection", model: Model) -> bool:
    """Whether it called the tool. Some providers refuse only the request with the result."""
    try:
        answer = await _ask(connection, model, _REQUEST)
    except ModelError as error:
        if error.error_kind != "no_tools":
            raise
        await _ask(connection, model, replace(_REQUEST, tools=()))
        return False
    text, calls = calls_in(answer, [_PING.name])
    if not calls:
        return False
    messages = [
        *_REQUEST.messages,
        reply_message(model, answer, text, calls),
        *(Message(role="tool", text="pong", answers=call.key) for call in calls),
    ]
    try:
        await _ask(connection, model, replace(_REQUEST, messages=messages))
    except HubError as error:
        raise HubError(f"{model.ref} called a tool, but failed on its result. {error}") from None
    return True


async def _ask(connection: "Connection", model: Model, request: Request) -> Answer:
    try:
        async with asyncio.timeout(_SECONDS):
            return await connection.ask(model, request, lambda _: None)
    except TimeoutError:
        raise HubError(
            f"{model.ref} gave no answer in {_SECONDS} seconds. "
            "Check its server, or try a smaller model."
        ) from None


@asynccontextmanager
async def _connected(model: Model) -> AsyncIterator["Connection"]:
    def connect() -> "Connection":
        from hub.core.providers.connection import Connection

        return Connection(model)

    connection = await asyncio.to_thread(connect)
    try:
        yield connection
    finally:
        await connection.close()
