"""HTTP routes behind `nodehub channels`, `link` and `unlink`."""

from dataclasses import asdict, dataclass

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hub.core.api.responses import Body, read_body
from hub.core.api.server import Http
from hub.core.errors import HubError
from hub.core.store.outbox import Outbox
from hub.features.channels.incoming_filter import IncomingFilter
from hub.features.channels.linked_accounts import CODE_SECONDS, LinkedAccounts
from hub.features.channels.linking import Linking
from hub.features.channels.supervisor import Supervisor


class _Link(Body):
    owner: bool = False
    name: str = Field("", max_length=60)


class _Unlink(Body):
    who: str


@dataclass(frozen=True)
class Routes:
    supervisor: Supervisor
    gate: IncomingFilter
    linking: Linking
    people: LinkedAccounts
    outbox: Outbox

    def install(self, http: Http) -> None:
        http.route("GET", "/channels", self._list)
        http.route("POST", "/channels/link", self._link)
        http.route("POST", "/channels/unlink", self._unlink)

    async def _list(self, _: Request) -> Response:
        channels = [
            {
                "name": one.name,
                "connected": one.online.is_set(),
                "identity": one.identity,
                "problem": one.problem or one.backlog.problem,
                "linkable": self.linking.takes_codes(one.name),
                "queued": len(self.outbox.queued(one.name)),
                "qr": one.qr,
            }
            for one in self.supervisor.active()
        ]
        people = [{"id": p.id, "name": p.name, "owner": p.owner} for p in self.people.linked()]
        groups = [{"id": f"{g.channel}:{g.chat}", "name": g.name} for g in self.people.groups()]
        refused = [asdict(refusal) for refusal in self.gate.refusals.values()]
        return JSONResponse(
            {"channels": channels, "people": people, "groups": groups, "refused": refused}
        )

    async def _link(self, request: Request) -> Response:
        wanted = await read_body(request, _Link)
        usable = [one for one in self.supervisor.active() if self.linking.takes_codes(one.name)]
        if not usable:
            raise HubError(self.linking.why_no_codes())
        holder = request.state.access.principal.holder
        code = self.people.invite(wanted.name.strip(), owner=wanted.owner, made_by=holder)
        links = {one.name: one.link.replace("{code}", code) or one.identity for one in usable}
        return JSONResponse({"code": code, "expiresIn": CODE_SECONDS, "links": links})

    async def _unlink(self, request: Request) -> Response:
        person = self.linking.unlink((await read_body(request, _Unlink)).who.strip())
        return JSONResponse({"id": person.id, "name": person.name})
