"""The notes of every agent, as each caller may see and change them."""

import asyncio
import hashlib
import posixpath
from datetime import datetime
from pathlib import Path

from hub.core.agent.situation import Findings
from hub.core.config.settings import Settings
from hub.core.errors import HubError
from hub.core.providers.catalog import Catalog
from hub.features.memory import editing
from hub.features.memory.config import MemoryKeys
from hub.features.memory.embeddings import EmbeddingEndpoint
from hub.features.memory.folder import PRIVATE, SHARED, is_shared
from hub.features.memory.search import NoteSearch, merge
from hub.features.workspace.privacy import is_owner_alone, sees_private
from hub.features.workspace.prompt_files import CURATED
from hub.features.workspace.text_files import NOT_UNICODE, Unreadable, read_text
from tools.caller import Call, Caller
from tools.contract import Refused, ToolError
from tools.memory.notes import Change, SearchResult
from tools.phrases import keywords
from tools.utterance import Utterance


class Memory:
    def __init__(self, settings: Settings, models: Catalog, cache: Path) -> None:
        self._models = models
        self._settings = settings
        self._cache = cache
        self._note_searches: dict[Path, NoteSearch] = {}

    async def close(self) -> None:
        for note_search in self._note_searches.values():
            await note_search.close()

    async def search(self, call: Call, question: str, limit: int) -> SearchResult:
        note_search, config = self._note_search(call), self._settings.current
        private = sees_private(call, config)
        found = await note_search.search(question, limit, private=private)
        try:
            endpoint = self._endpoint(call.agent)
        except HubError as error:
            return SearchResult(
                found.hits, [*found.caveats, f"Searched by words only; check memorySearch: {error}"]
            )
        if not endpoint or not question.strip():
            return found
        floor = MemoryKeys.of(config.agent(call.agent).settings).memory_search.min_score
        alike = await note_search.search_by_meaning(
            endpoint, question, limit, floor, private=private
        )
        return SearchResult(merge(found.hits, alike.hits, limit), found.caveats + alike.caveats)

    async def find(self, message: Utterance, caller: Caller, allowed: frozenset[str]) -> Findings:
        """Whether a note shares enough words with a question to be worth searching for."""
        wanted = keywords(message.prose)
        if "memory_search" not in allowed or not (wanted and message.is_question):
            return Findings()
        private = sees_private(caller, self._settings.current)
        found = await self._note_search(caller).search(message.prose, 3, private=private)
        lines = (line for hit in found.hits for line in hit.text.splitlines())
        most = max((len(wanted & keywords(line)) for line in lines), default=0)
        return Findings(mentions={"note": ["found"] if most >= min(2, len(wanted) / 2) else []})

    async def lines(self, call: Call, path: str) -> list[str]:
        inside = path.strip().removeprefix(str(call.workspace)).replace("\\", "/").lstrip("/")
        inside = posixpath.normpath(inside)
        if not is_shared(inside) and not sees_private(call, self._settings.current):
            raise Refused(
                f"Only {SHARED}/ can be read here; other notes are private to the owner. "
                "The agent's shareMemory setting opens them."
            )
        if inside not in await self._note_search(call).paths():
            raise ToolError(
                f"There is no note file {path}. Notes are MEMORY.md and the .md files in "
                f"{PRIVATE}/ and {SHARED}/; memory_search names them."
            )
        try:
            text = await asyncio.to_thread(read_text, call.workspace / inside)
        except Unreadable as error:
            raise ToolError(f"{inside} {error}.") from error
        return [*text.lines, f"[{inside} {NOT_UNICODE}.]"] if text.damaged else text.lines

    async def add(self, call: Call, note: str, *, shared: bool | None, pin: bool) -> Change:
        alone = is_owner_alone(call)
        if not alone and (shared is False or pin):
            raise Refused(
                "Nothing was saved: only an owner in a private chat can keep private or pinned "
                "notes. With shared: true it goes to the notes that the household can read."
            )
        if shared and pin:
            raise ToolError("Pinned notes are private to the owner; leave out 'pin' or 'shared'.")
        note = _signed(call, note)
        today = datetime.now(self._settings.current.timezone).date()
        note_search = self._note_search(call)
        if pin:
            paths = await note_search.paths()
            path = next((name for name in CURATED if name in paths), CURATED[0])
        else:
            path = f"{SHARED if shared or not alone else PRIVATE}/{today}.md"
        return await note_search.run(lambda: editing.append(call.workspace, path, note))

    async def replace(
        self, call: Call, quote: str, note: str, *, shared: bool | None
    ) -> list[Change]:
        note_search, alone = self._note_search(call), is_owner_alone(call)
        paths = [path for path in await note_search.paths() if alone or is_shared(path)]
        if alone and note:
            # What an owner says in private reaches the household only if they say so.
            paths = [path for path in paths if is_shared(path) == bool(shared)]
        text = note and _signed(call, note)
        return await note_search.run(lambda: editing.replace(call.workspace, paths, quote, text))

    def _endpoint(self, agent: str) -> EmbeddingEndpoint | None:
        search = MemoryKeys.of(self._settings.current.agent(agent).settings).memory_search
        model, remote = search.model, search.remote
        if not search.enabled or not model or search.provider == "none":
            return None
        # A provider's key is never sent to an address of another.
        url, key, headers = remote.base_url, remote.api_key, remote.headers
        if not url:
            known = self._models.describe(
                f"{search.provider}/{model}" if search.provider else model
            )
            url, key, model = known.endpoint.base_url, key or known.endpoint.api_key, known.id
            headers = dict(known.endpoint.headers) | headers
        bearer = {"Authorization": f"Bearer {key}"} if key else {}
        proxy = None if remote.base_url else known.endpoint.proxy
        return EmbeddingEndpoint(url, model, bearer | headers, proxy)

    def _note_search(self, caller: Caller) -> NoteSearch:
        workspace = self._settings.workspace(caller.agent)
        if workspace not in self._note_searches:
            name = hashlib.sha256(bytes(workspace)).hexdigest()[:12]
            self._note_searches[workspace] = NoteSearch(
                workspace, self._cache / f"embeddings-{name}.db"
            )
        return self._note_searches[workspace]


def _signed(call: Call, note: str) -> str:
    if call.principal.owner:
        return note
    return f"{note} (from {' '.join((call.principal.name or call.principal.id).split())})"
