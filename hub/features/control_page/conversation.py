"""What the chat view shows beside the transcript: delivered messages and waiting calls."""

from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hub.core.agent.turn_queue import TurnQueue
from hub.core.api.files import Files
from hub.core.api.server import Http
from hub.core.api.tool_calls import describe
from hub.core.dispatch.approvals import Approvals
from hub.core.store.database import Database
from hub.core.store.outbox import Outgoing
from hub.core.store.sessions import Sessions
from tools.caller import LOCAL

_MOST_MESSAGES = 100


@dataclass(frozen=True)
class Conversation:
    http: Http
    db: Database
    sessions: Sessions
    queue: TurnQueue
    approvals: Approvals
    files: Files

    async def __call__(self, request: Request) -> Response:
        key = self.http.caller(request, request.query_params.get("session")).session
        session, messages = self.sessions.get(key), self._delivered(key)
        forwarded = {message["approvalId"] for message in messages}
        pending = self.approvals.pending()
        own = [approval for approval in pending if approval.request.caller.session == key]
        return JSONResponse(
            {
                "main": key == self.http.caller(request).session,
                "title": session.title if session else "",
                "channel": session.caller.address.channel if session else LOCAL,
                "busy": self.queue.is_busy(key),
                "messages": messages,
                "waiting": [approval.call for approval in own],
                "approvals": [describe(a) for a in pending if a in own or a.id in forwarded],
            }
        )

    def _delivered(self, key: str) -> list[dict[str, Any]]:
        """From the outbox, so that a reminder is still there after a reload."""
        sql = "SELECT * FROM outbox WHERE channel = ? AND chat = ? ORDER BY id DESC LIMIT ?"
        rows = reversed(self.db.all(sql, LOCAL, key, _MOST_MESSAGES))
        return [
            {
                "id": row["id"],
                "at": row["created"],
                "kind": message.kind,
                "turn": message.turn,
                "text": message.text,
                "files": [self.files.describe(file) for file in message.files],
                "approvalId": message.approval_id,
            }
            for row in rows
            for message in [Outgoing.model_validate_json(row["body"])]
        ]
