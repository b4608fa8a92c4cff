"""People other than the owner at the terminal, as a chat bridge presents them to the hub."""

from hub.core.agent.turns import Inbound
from tools.caller import Address, Caller, Principal


def person(name, *, owner=False, group=None, agent="main"):
    chat = f"group:{group}" if group else f"direct:{name}"
    # An owner from a chat app would be demoted unless each test's config listed the account.
    surface = "web" if owner else "telegram"
    return Caller(
        principal=Principal(surface=surface, sender=name, name=name.title(), owner=owner),
        agent=agent,
        session=f"agent:{agent}:telegram:{chat}",
        address=Address(channel="telegram", chat=group or name, group=bool(group)),
    )


OUTSIDERS = {
    "family member": person("kim"),
    "family member in a group": person("kim", group="family"),
    "owner in a group": person("ada", owner=True, group="family"),
}


async def says(hub, caller, text):
    """The reply to a typed message."""
    turn = hub.core.agent.submit(Inbound(caller=caller, text=text, from_person=True))
    return (await hub.core.agent.ending(turn)).text


async def uses(hub, caller, tool, **args):
    return await hub.core.dispatcher.call(tool, args, caller)


def notices(hub, channel="local"):
    """What the hub has sent by itself, as opposed to replies."""
    rows = hub.core.db.all("SELECT id FROM outbox WHERE channel = ? ORDER BY id", channel)
    messages = [hub.core.outbox.get(row["id"]).message for row in rows]
    return [message for message in messages if message.kind == "notice"]


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path
