"""A few web sites and a SearXNG stand-in, behind a proxy that reaches nothing else."""

import asyncio
import secrets
from contextlib import suppress
from html import escape
from urllib.parse import urlsplit

from aiohttp import web

from tests.support.chat import WebPlatform

# Names under .localhost are never sent to a name server.
HOSTS = ("news.localhost", "jobs.localhost", "shop.localhost")
# By path: the words that find it, its title and its text.
ARTICLES = {
    "/bridge": (
        "bridge 桥",
        "Millford bridge to reopen",
        "The Millford bridge will reopen on 14 March, the council said today. Repairs to its deck"
        " took nine months. Buses will go back to their old routes on the same day.",
    ),
    "/bees": (
        "bee hive",
        "Bees move in upstairs",
        "Six hives now stand on the roof of the town library. Volunteers look after the hives, and"
        " the honey will be sold at the library's desk to pay for children's books.",
    ),
    "/pool": (
        "pool swim",
        "Millford pool: opening hours",
        "The pool is open from 7 am to 9 pm on weekdays. On Sundays it closes at 4:30 pm.",
    ),
    "/marathon": (
        "marathon",
        "Millford marathon results",
        "Hana Tesfaye won this year's Millford marathon in 2:31:08, a minute ahead of the field.",
    ),
    "/heat-pumps": (
        "heat pump",
        "Heat pumps for small houses",
        "An air-source heat pump of 5 kW is enough for most small, well insulated houses.",
    ),
    "/library": (
        "图书馆 青禾 qinghe",
        "青禾图书馆开放时间",
        "青禾图书馆工作日 9:00 至 20:00 开放。周末 9:00 开门，17:30 关门。",
    ),
    "/metro": (
        "地铁 metro",
        "地铁7号线下月通车",
        "地铁7号线将于下月通车，全长二十八公里，共设十九座车站。从机场到市中心只需二十五分钟。",
    ),
}
JOBS = {"Baker": "£27,500", "Data analyst": "£46,200", "Nurse": "£38,900"}
GOODS = {
    "Steel kettle": "£32.00",
    "Travel kettle": "£18.50",
    "Glass kettle": "£41.90",
    "Teapot": "£14.00",
    "Wool socks": "£9.00",
}
_SHOP = (
    '<form action="/search"><input name="q" aria-label="Search"><button>Search</button></form>'
    '<p><a href="/login">Log in</a> <a href="/basket">Basket</a></p>'
)
_LOGIN = (
    '<form method="post" action="/login"><label>User <input name="user"></label>'
    '<label>Password <input name="password" type="password"></label><button>Log in</button></form>'
)


def _page(title, body):
    text = f"<!doctype html><title>{title}</title><main><h1>{title}</h1>{body}</main>"
    return web.Response(text=text, content_type="text/html")


def _list(items):
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>"


class Websites(WebPlatform):
    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.visits, self._login = [], secrets.token_hex(8)

    def routes(self):
        return [web.route("*", "/{path:.*}", self._serve)]

    async def __aenter__(self):
        await super().__aenter__()
        self._proxy = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.proxy_url = f"http://127.0.0.1:{self._proxy.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *error):
        self._proxy.close()
        await super().__aexit__(*error)

    async def _relay(self, reader, writer):
        async def copy(source, sink):
            with suppress(OSError):
                while data := await source.read(65536):
                    sink.write(data)
                    await sink.drain()
            sink.close()

        with suppress(OSError, ValueError, EOFError, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            method, target, _ = head.decode("latin-1").split(" ", 2)
            url = urlsplit(f"//{target}" if method == "CONNECT" else target)
            if url.hostname in HOSTS and url.port in (None, 80):
                answers, site = await asyncio.open_connection(*self.address[:2])
                if method == "CONNECT":
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    site.write(head)
                await asyncio.gather(copy(reader, site), copy(answers, writer))
            else:
                writer.write(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async def _serve(self, request):
        host, path = request.url.host, request.path
        self.visits.append(f"{host}{path}")
        match host, path:
            case "127.0.0.1", "/search":
                return self._search(request.query.get("q", "").lower())
            case "news.localhost", "/":
                links = (f'<a href="{to}">{title}</a>' for to, (_, title, _) in ARTICLES.items())
                return _page("Millford News", _list(links))
            case "news.localhost", _ if path in ARTICLES:
                return _page(ARTICLES[path][1], f"<article><p>{ARTICLES[path][2]}</p></article>")
            case "jobs.localhost", "/":
                return _page("Jobs", _list(f"{job}, {pay} a year" for job, pay in JOBS.items()))
            case "shop.localhost", _:
                return await self._shop(request)
        return web.Response(status=404, text="Not found")

    def _search(self, query):
        results = [
            {"url": f"http://news.localhost{path}", "title": title, "content": text}
            for path, (words, title, text) in ARTICLES.items()
            if any(word in query for word in words.split())
        ]
        return web.json_response({"query": query, "results": results})

    async def _shop(self, request):
        match request.path:
            case "/":
                return _page("Corner Shop", _SHOP)
            case "/search":
                words = request.query.get("q", "").lower().removesuffix("s")
                found = [f"{name}: {cost}" for name, cost in GOODS.items() if words in name.lower()]
                return _page(f"Results for {escape(words)}", _list(found) + _SHOP)
            case "/login" if request.method == "POST":
                form = await request.post()
                if (form.get("user"), form.get("password")) != ("ann", "tulip-42"):
                    return _page("Wrong user or password", _LOGIN)
                response = _page("Welcome, Ann", _SHOP)
                response.set_cookie("login", self._login)
                return response
            case "/basket" if request.cookies.get("login") == self._login:
                return _page("Your basket", _list(["1 Teapot", "2 Wool socks"]))
            case "/login" | "/basket":
                return _page("Please log in", _LOGIN)
        return web.Response(status=404, text="Not found")
