"""Conversations that the first release stored go on."""

import json
import shutil
from contextlib import closing

from hub.core.store.database import MIGRATIONS, Database
from hub.core.store.sessions import Sessions
from tests.support.callers import person

CALL = {"key": "k", "id": "call_0", "name": "read", "arguments": {"path": "a"}}
THOUGHTS = {
    "anthropic/claude": {"text": "想一想", "signature": "c2ln", "provider": "anthropic"},
    "deepseek/chat": {"text": "想一想", "id": "reasoning_content", "provider": "openai"},
    "test/scripted": {"text": "想一想", "id": "reasoning_content", "provider": "openai"},
}


def released_database(path, folder, caller):
    """With a session for each model, in the release's own schema and JSON."""
    folder.mkdir()
    for script in MIGRATIONS.glob("00[1-8]_*.sql"):
        shutil.copy(script, folder)
    with closing(Database(path, folder)) as db:
        for ref, thought in THOUGHTS.items():
            key = f"agent:main:{ref.partition('/')[0]}"
            db.insert("sessions", key=key, agent="main", caller=caller, created=1, updated=1)
            looking = {"text": "Looking.", "calls": [CALL], "thoughts": [thought], "model": ref}
            for body in (
                {"role": "user", "text": 'read my "thoughts"'},
                {"role": "assistant", **looking},
                {"role": "tool", "text": "inside", "answers": "k"},
                {"role": "assistant", "text": "Done.", "model": ref},
            ):
                db.insert("messages", session=key, turn=0, at=1, body=json.dumps(body))


async def test_reasoning_from_the_release_is_kept_and_sent_back(start_hub, model, tmp_path):
    hub = await start_hub(start=False)
    released_database(
        hub.home.database, tmp_path / "released", person("ada", owner=True).model_dump_json()
    )
    await hub.start()

    assert await hub.chat("thanks", session="agent:main:test") == "OK"

    reply = model.requests[0].body["messages"][2]
    assert (reply["reasoning_content"], reply["content"]) == ("想一想", "Looking.")
    assert reply["tool_calls"][0]["id"] == "call_0"
    assert model.requests[0].results == ["inside"]
    with closing(Database(hub.home.database)) as db:
        claude, deepseek = (
            Sessions(db).transcript(f"agent:main:{name}")[1].message
            for name in ("anthropic", "deepseek")
        )
    assert (claude.provider, claude.api) == ("anthropic", "anthropic-messages")
    assert [(part.text, part.signature) for part in claude.thoughts] == [("想一想", "c2ln")]
    assert (deepseek.provider, deepseek.api) == ("deepseek", "openai-completions")
