"""Serves canvases. The token in a link is its only key."""

import asyncio
from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from hub.core.api.responses import ApiError, error_reply, event_stream, read_body
from hub.core.api.server import Handler, Http
from hub.core.errors import HubError
from hub.features.canvas import documents
from hub.features.canvas.presenter import Presenter, ScriptResult
from hub.features.canvas.store import Canvas, CanvasStore, Update
from hub.features.canvas.taps import Tap, Taps

MAX_VIEWERS = 20
MAX_TAP_BYTES = 4096
KEEP_ALIVE_SECONDS = 25

_PRIVATE = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_GONE = "There is no such canvas, or it is hidden. Ask for it to be presented again."


class CanvasRoutes:
    def __init__(self, http: Http, store: CanvasStore, presenter: Presenter, taps: Taps) -> None:
        self._store = store
        self._presenter = presenter
        self._taps = taps
        http.route("GET", "/api/canvases", self._list)
        http.route("GET", "/canvas/{token}", self._viewer, who="public")
        http.route("GET", "/canvas-content/{token}", self._content, who="public")
        http.route("GET", "/canvas/{token}/events", _for_viewer(self._events), who="public")
        http.route("POST", "/canvas/{token}/tap", _for_viewer(self._tap), who="public")
        http.route("POST", "/canvas/{token}/result", _for_viewer(self._result), who="public")

    def _canvas(self, request: Request, *, even_hidden: bool = False) -> Canvas:
        canvas = self._store.by_token(request.path_params["token"])
        if canvas is None or not (canvas.visible or even_hidden):
            raise ApiError(404, "not_found", _GONE)
        return canvas

    async def _list(self, request: Request) -> Response:
        return JSONResponse({"canvases": [canvas.summary() for canvas in self._store.all()]})

    async def _viewer(self, request: Request) -> Response:
        self._canvas(request, even_hidden=True)
        policy = documents.viewer_policy(request.headers.get("host", ""))
        return _document(documents.viewer_document(), policy)

    async def _content(self, request: Request) -> Response:
        canvas = self._store.by_content_token(request.path_params["token"])
        if canvas is None or not canvas.visible:
            raise ApiError(404, "not_found", _GONE)
        html = documents.content_document(self._store.html(canvas))
        return _document(html, documents.content_policy(canvas.site))

    async def _events(self, request: Request) -> Response:
        if self._store.viewers(self._canvas(request, even_hidden=True)) >= MAX_VIEWERS:
            raise ApiError(429, "rate_limited", f"A canvas has at most {MAX_VIEWERS} open views.")

        async def updates() -> AsyncIterator[Update | None]:
            with self._store.watch(self._canvas(request, even_hidden=True)) as viewer:
                while True:
                    try:
                        update = await asyncio.wait_for(viewer.get(), KEEP_ALIVE_SECONDS)
                    except TimeoutError:
                        yield None
                        continue
                    if update is None:
                        return
                    yield update

        return event_stream(updates())

    async def _tap(self, request: Request) -> Response:
        self._taps.report(self._canvas(request), await read_body(request, Tap, MAX_TAP_BYTES))
        return JSONResponse({"ok": True})

    async def _result(self, request: Request) -> Response:
        self._canvas(request)
        self._presenter.answer(await read_body(request, ScriptResult, 100_000))
        return JSONResponse({"ok": True})


def _document(html: str, policy: str) -> Response:
    return HTMLResponse(html, headers={**_PRIVATE, "Content-Security-Policy": policy})


def _for_viewer(handler: Handler) -> Handler:
    """The sandboxed viewer has an origin of its own, so it reads even errors across origins."""

    async def answer(request: Request) -> Response:
        try:
            response = await handler(request)
        except (ApiError, HubError) as error:
            response = error_reply(error)
        response.headers["Access-Control-Allow-Origin"] = "*"
        return response

    return answer
