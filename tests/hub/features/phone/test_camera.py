import asyncio
from pathlib import Path

import numpy
import pytest

from tests.support import cameras
from tests.support.nodes import listed, until_state
from tests.support.phone import QR_TEXT
from tests.support.programs import eventually
from tools.events import NodeEvent

# Chromium's fake camera has no sides, so note which side is asked for.
NOTE_STREAMS = """() => {
  const real = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  Object.assign(window, { sides: [], streams: [] });
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    sides.push(wanted.video?.facingMode);
    return streams[streams.push(await real(wanted)) - 1];
  };
}"""
ALL_STOPPED = "() => streams.every((stream) => !stream.active)"
# What iOS and Android do to a page's camera when a call takes it.
TAKE_CAMERA = """(how) => {
  const [track] = streams.at(-1).getVideoTracks();
  if (how === "ended") track.stop();
  else Object.defineProperty(track, "muted", { value: true });
  track.dispatchEvent(new Event(how));
}"""


async def test_photos_come_from_either_side_and_the_page_shows_the_camera_in_use(hub, phone):
    await phone.page.evaluate(NOTE_STREAMS)

    taking = asyncio.create_task(hub.call("node_camera", facing="front", delayMs=1500))
    await phone.shows("Camera in use")
    front = await taking
    usual = await hub.call("node_camera", maxWidth=320)

    assert cameras.read_qr(front.images[0]) == QR_TEXT and not front.details["dark"]
    assert cameras.decode(usual.images[0]).shape[1] == 320
    assert await phone.page.evaluate("sides") == ["user", "environment"]
    await phone.page.locator("#camera-sign").wait_for(state="hidden")
    assert await phone.page.evaluate(ALL_STOPPED)
    assert len((await hub.call("node_camera", action="list")).details["devices"]) == 1


async def test_a_photo_of_many_frames_arrives_whole_though_one_is_lost(hub, phone):
    noise = numpy.random.default_rng(1).integers(0, 255, (720, 1280, 3), numpy.uint8)
    phone.film([noise])
    lost = []

    async def lose_one(route):
        if not lost and len(route.request.post_data_buffer or b"") > 100_000:
            lost.append(route)
            return await route.fulfill(status=204)
        await route.continue_()

    await phone.page.route("**/relay/reply", lose_one)

    [photo] = (await hub.call("node_camera")).images

    assert lost and len(photo) > 3 * 131072 and cameras.decode(photo).shape == noise.shape


async def test_a_clip_plays_and_has_sound_only_with_the_microphone_on(hub, phone):
    silent = await hub.call("node_camera", action="clip", durationMs=1500, maxWidth=480)
    await phone.page.get_by_label("Microphone").check()
    loud = await hub.call("node_camera", action="clip", durationMs=1500)

    assert (silent.details["hasAudio"], loud.details["hasAudio"]) == (False, True)
    first = next(cameras.frames_of(Path(silent.details["path"])))
    assert first.shape[1] == 480 and cameras.read_qr(cameras.encode(first)) == QR_TEXT

    await phone.page.evaluate(NOTE_STREAMS)
    filming = asyncio.create_task(hub.call("node_camera", action="clip", durationMs=60_000))
    await eventually(lambda: phone.page.evaluate("streams.some((s) => s.getAudioTracks()[0])"))
    await phone.page.get_by_label("Microphone").uncheck()
    assert (await filming).error["code"] == "MICROPHONE_DISABLED"
    await eventually(lambda: phone.page.evaluate(ALL_STOPPED))


async def test_switching_the_camera_off_ends_a_clip_and_refuses_the_next(hub, phone):
    await phone.page.evaluate(NOTE_STREAMS)
    filming = asyncio.create_task(hub.call("node_camera", action="clip", durationMs=60_000))

    await phone.page.get_by_role("button", name="Turn off").click()

    assert (await filming).error["code"] == "CAMERA_DISABLED"
    await eventually(lambda: phone.page.evaluate(ALL_STOPPED))
    await phone.reload()
    assert "switch is off" in (await hub.call("node_camera", node="Kitchen")).text


async def test_locking_the_phone_gives_a_named_error_during_and_after_a_call(hub, phone):
    filming = asyncio.create_task(hub.call("node_camera", action="clip", durationMs=60_000))
    await phone.shows("Camera in use")

    await phone.set_locked(True)

    assert (await filming).error["code"] == "NODE_BACKGROUND_UNAVAILABLE"
    await until_state(hub, "Kitchen", "background")
    assert (await hub.call("node_camera")).error["code"] == "NODE_BACKGROUND_UNAVAILABLE"
    await phone.set_locked(False)
    await until_state(hub, "Kitchen", "online")
    assert (await hub.call("node_camera")).images


async def test_permissions_that_the_browser_refuses_are_named(hub, pair_phone):
    await pair_phone(hub, permissions=[])

    assert (await hub.call("node_camera", node="Kitchen")).error["code"] == (
        "CAMERA_PERMISSION_REQUIRED"
    )
    assert (await hub.call("node_location", node="Kitchen")).error["code"] == (
        "LOCATION_PERMISSION_REQUIRED"
    )


async def test_a_watch_ignores_a_still_room_and_reports_motion_after_a_reload(hub, phone):
    events = []
    hub.core.events.subscribe(NodeEvent, lambda event: events.append(event.kind))
    assert (await hub.call("node_camera", action="watch", cooldownMs=500)).details["watching"]
    await phone.page.click("#go-black")
    await phone.shows("watching for motion")
    assert (await hub.call("node_camera", facing="front", delayMs=1000)).images
    assert "motion" not in events

    walk = [cameras.with_square(step * 10 % 240) for step in range(90)]
    phone.film([*walk, *[cameras.plain(cameras.GREY)] * 120])
    await phone.page.reload()

    await eventually(lambda: "motion" in events and "motion.end" in events)
    assert await phone.page.locator("#black").is_visible()
    await hub.call("node_camera", action="watch", enabled=False)
    await phone.page.locator("#camera-sign").wait_for(state="hidden")
    assert not (await listed(hub))["Kitchen"]["watching"]


@pytest.mark.parametrize(
    ("how", "args"),
    [("mute", {"delayMs": 10_000}), ("ended", {"action": "clip", "durationMs": 60_000})],
)
async def test_a_camera_taken_by_a_call_is_named_and_gives_no_frozen_picture(hub, phone, how, args):
    await phone.page.evaluate(NOTE_STREAMS)
    taking = asyncio.create_task(hub.call("node_camera", **args))
    await phone.shows("Camera in use")
    await asyncio.sleep(2)

    await phone.page.evaluate(TAKE_CAMERA, how)

    taken = await taking
    assert taken.error["code"] == "CAMERA_UNAVAILABLE" and "A call" in taken.text
    await phone.page.locator("#camera-sign").wait_for(state="hidden")
    assert (await hub.call("node_camera")).images


async def test_a_camera_that_is_busy_already_is_not_called_a_missing_permission(hub, phone):
    for owner, method, name in (
        ("HTMLMediaElement", "play", "NotAllowedError"),
        ("MediaDevices", "getUserMedia", "NotReadableError"),
    ):
        refusal = f"Promise.reject(new DOMException('busy', '{name}'))"
        await phone.page.evaluate(f"() => {{ {owner}.prototype.{method} = () => {refusal}; }}")

        assert (await hub.call("node_camera")).error["code"] == "CAMERA_UNAVAILABLE"


async def test_denying_the_camera_on_the_hub_ends_a_watch_for_good(hub, phone):
    await hub.call("node_camera", action="watch")
    await phone.shows("watching for motion")

    hub.configure(gateway={"nodes": {"commands": {"deny": ["camera.*"]}}})

    await phone.page.locator("#camera-sign").wait_for(state="hidden")
