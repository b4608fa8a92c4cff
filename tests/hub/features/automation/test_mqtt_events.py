import base64
import io
import random
import time
from pathlib import Path

import pytest
from PIL import Image

from hub.core.errors import ConfigError
from tests.support.automation import add, ended, history


async def publish(hub, bystander, topic, *payloads):
    await bystander.sync_with(hub)
    for payload in payloads:
        await bystander.say(topic, payload)
    await bystander.sync_with(hub)


async def summaries(hub, name):
    """Of all its runs, oldest first."""
    count = len(await history(hub, "rule", name))
    return (
        [run["summary"] for run in reversed(await ended(hub, "rule", name, count))] if count else []
    )


async def listed(hub, name):
    items = (await hub.call("rule", action="list")).details["items"]
    return next(item for item in items if item["name"] == name)


async def test_changed_fires_once_for_each_new_value_of_each_topic(house_hub, bystander):
    when = {"mqtt": "door/+", "changed": "contact"}
    text = "{{ event.topic }} {{ event.from }} {{ event.to }}"
    rule = await add(house_hub, "rule", name="Door", when=when, text=text)
    assert rule["when"] == "When contact on door/+ changes"

    reports = [{"contact": False, "linkquality": number} for number in range(3)]
    await publish(house_hub, bystander, "door/a", *reports, {"battery": 9}, "text", reports[0])
    await house_hub.restart()
    await publish(house_hub, bystander, "door/a", reports[0], {"contact": True})
    await publish(house_hub, bystander, "door/b", {"contact": True})

    assert await summaries(house_hub, "Door") == [
        "door/a null false",
        "door/a false true",
        "door/b null true",
    ]


async def test_a_retained_message_is_the_value_to_differ_from(house_hub, bystander):
    await bystander.say("plug", "ON", retain=True)
    when = {"mqtt": "plug", "changed": True}
    await add(house_hub, "rule", name="Plug", when=when, text="{{ payload }}")

    await publish(house_hub, bystander, "plug", "ON", "OFF", "OFF")

    assert await summaries(house_hub, "Plug") == ["OFF"]


async def test_changed_takes_a_path_a_state_and_a_limit(house_hub, bystander):
    for name, when in {
        "Open": {"changed": "state.contact", "to": False},
        "Hot": {"changed": "temp", "above": 30},
    }.items():
        await add(
            house_hub, "rule", name=name, when={"mqtt": "s", **when}, text="{{ payload.temp }}"
        )
    readings = [(True, 20), (False, 31), (False, 32), (True, 29), (False, 28), (False, 33)]

    await publish(
        house_hub, bystander, "s", *({"state": {"contact": c}, "temp": t} for c, t in readings)
    )

    assert await summaries(house_hub, "Open") == ["31", "28"]
    assert await summaries(house_hub, "Hot") == ["31", "33"]


async def test_a_value_from_before_a_pause_is_not_trusted(house_hub, bystander):
    await add(house_hub, "rule", name="Door", when={"mqtt": "d", "changed": "open"}, text="x")
    await publish(house_hub, bystander, "d", {"open": True})
    await house_hub.call("rule", action="pause", name="Door")
    await publish(house_hub, bystander, "d", {"open": False})
    await house_hub.call("rule", action="resume", name="Door")

    await publish(house_hub, bystander, "d", {"open": True})

    assert len(await summaries(house_hub, "Door")) == 2


async def test_once_ends_a_rule_at_the_first_event_that_it_wants(house_hub, bystander):
    given = {"if": "payload > 1", "steps": [{"wait": "0.05s"}], "text": "{{ payload }}"}
    await add(house_hub, "rule", name="Wash", when={"mqtt": "w"}, once=True, **given)
    await house_hub.call("rule", action="run", name="Wash", event={"payload": 0})

    await publish(house_hub, bystander, "w", 1, 2, 3)
    assert await summaries(house_hub, "Wash") == ["0", "2"]
    await house_hub.restart()
    await publish(house_hub, bystander, "w", 4)
    rule = await listed(house_hub, "Wash")
    assert (rule["finished"], rule["enabled"]) == (True, False)

    await house_hub.call("rule", action="resume", name="Wash")
    await publish(house_hub, bystander, "w", 5, 6)
    assert await summaries(house_hub, "Wash") == ["0", "2", "5"]


async def test_until_ends_a_rule_at_that_time(house_hub, bystander, monkeypatch):
    await add(
        house_hub, "rule", name="Post", when={"mqtt": "p"}, until="2 minutes", text="{{ payload }}"
    )
    await publish(house_hub, bystander, "p", 1)
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 200)

    await publish(house_hub, bystander, "p", 2)
    assert (await listed(house_hub, "Post"))["finished"]
    assert "end has passed" in (await house_hub.call("rule", action="resume", name="Post")).text
    reply = await house_hub.call("rule", action="update", name="Post", until="2020-01-01T08:00")
    assert "in the past" in reply.text

    assert (await house_hub.call("rule", action="update", name="Post", until="never")).details[
        "enabled"
    ]
    await publish(house_hub, bystander, "p", 3)
    assert await summaries(house_hub, "Post") == ["1", "3"]


async def test_once_and_until_hold_in_the_config(house_hub, bystander, start_hub):
    once = {"name": "Once", "when": {"mqtt": "c"}, "once": True, "text": "{{ payload }}"}
    over = {"name": "Over", "when": {"mqtt": "c"}, "until": "2020-01-01", "text": "x"}
    house_hub.configure(rules=[once, over])
    await publish(house_hub, bystander, "c", 1, 2)
    await ended(house_hub, "rule", "Once")
    await house_hub.restart()
    await publish(house_hub, bystander, "c", 3)
    house_hub.configure(rules=[once | {"text": "Again {{ payload }}"}, over])
    await publish(house_hub, bystander, "c", 4, 5)

    assert await summaries(house_hub, "Once") == ["1", "Again 4"]
    assert await summaries(house_hub, "Over") == []
    with pytest.raises(ConfigError, match="write a date"):
        await start_hub(rules=[over | {"until": "tomorrow"}])


def picture(kind):
    """Noise, so that it is larger than any text that a rule takes."""
    image, file = (
        Image.frombytes("RGB", (700, 700), random.Random(1).randbytes(1470000)),
        io.BytesIO(),
    )
    image.save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize(("kind", "encode"), [("JPEG", bytes), ("PNG", base64.b64encode)])
async def test_a_picture_is_sent_with_the_text(house_hub, bystander, kind, encode):
    data = picture(kind)
    text = "Seen {{ payload.mime }} {{ event.file }}"
    await add(house_hub, "rule", name="Cam", when={"mqtt": "cam"}, cooldown="1h", text=text)
    await bystander.sync_with(house_hub)

    for _ in range(3):
        await bystander.client.publish("cam", encode(data), qos=1)

    await bystander.sync_with(house_hub)
    _, mime, path = (await ended(house_hub, "rule", "Cam"))[0]["summary"].split()
    assert (mime, Path(path).read_bytes()) == (f"image/{kind.lower()}", data)
    assert sent_files(house_hub) == [path]
    assert list(house_hub.home.media.iterdir()) == [Path(path)]


def sent_files(hub):
    rows = hub.core.db.all("SELECT json_extract(body, '$.files[0].path') FROM outbox")
    return [row[0] for row in rows if row[0]]


async def test_the_agent_is_shown_the_picture(house_hub, bystander, model):
    model.script("A cat.")
    await add(house_hub, "rule", name="Cam", when={"mqtt": "cam"}, prompt="Who is there?")
    await bystander.sync_with(house_hub)

    await bystander.client.publish("cam", picture("JPEG"), qos=1)

    await house_hub.hears("A cat.")
    assert len(model.requests[0].images) == 1
    assert len(sent_files(house_hub)) == 1


async def test_other_bytes_are_described_and_a_made_up_event_attaches_no_file(house_hub, bystander):
    await add(house_hub, "rule", name="Raw", when={"mqtt": "raw"}, text="{{ payload }}")
    await bystander.sync_with(house_hub)
    await bystander.client.publish("raw", b"\0\xfe\xff", qos=1)
    await house_hub.hears('{"mime": "application/octet-stream", "bytes": 3}')

    event = {"payload": "x", "file": str(house_hub.home.database)}
    assert (await house_hub.call("rule", action="run", name="Raw", event=event)).ok
    assert sent_files(house_hub) == []


async def test_an_overlong_field_name_is_refused(house_hub):
    when = {"mqtt": "door", "changed": "x" * 201}

    assert "at most 200" in (await house_hub.call("rule", action="add", when=when, text="Hi")).text
