import asyncio
import collections
import itertools
import json
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import psutil
import pytest
from PIL import Image

from node_client.capabilities import camera_sources
from node_client.capabilities.camera import process as child
from node_client.capabilities.camera import process_main, watch
from node_client.capabilities.camera.captures import Changes
from node_client.capabilities.camera.feeds import Live
from node_client.capabilities.camera.params import WatchParams
from tests.support import cameras
from tests.support.cameras import BLUE, GREY, RED, color_of, plain, with_square
from tests.support.programs import eventually

BLACK = plain((0, 0, 0))


@pytest.fixture
def network_camera():
    with cameras.NetworkCamera() as camera:
        yield camera


def camera_processes():
    def is_camera(process):
        try:
            return process_main.__name__ in process.cmdline()
        except psutil.Error:
            return False

    return [process for process in psutil.Process().children() if is_camera(process)]


def walking():
    return with_square(int(time.monotonic() * 300) % 240)


class Webcam:
    """OpenCV's capture of a device: plays a script, then queues up to four frames of `scene`."""

    def __init__(self, script=(), scene=BLACK):
        self.queue = collections.deque(script)
        self.scene = scene
        self.waited = 0

    def fill_queue(self):
        self.queue.extend([self.scene] * 4)

    def grab(self):
        if not self.queue:
            time.sleep(0.01)
            self.waited += 0.01
            self.queue.append(self.scene)
        self.frame = self.queue.popleft()
        return self.frame is not None

    def retrieve(self):
        return True, self.frame


def photographer(webcam):
    answers = []
    feed = Live(webcam, settle_seconds=0.01)
    reader = process_main.Worker(lambda: feed, lambda _, *answer: answers.append(answer))

    def snap():
        reader.requests.put({"id": 1, "job": "photo", "max_width": 100, "quality": 0.9})
        while not answers:
            reader.step()
        return answers.pop()

    return snap


def test_failed_reads_and_black_frames_are_waited_out():
    data, photo = photographer(Webcam([None, None, *[BLACK] * 12], plain(RED)))()

    assert (color_of(photo), data["dark"]) == (RED, False)


def test_a_camera_that_stays_black_gives_a_photo_flagged_as_dark(monkeypatch):
    monkeypatch.setattr(process_main, "EXPOSURE_SECONDS", 0.2)

    data, photo = photographer(Webcam())()

    assert data["dark"] and cameras.decode(photo).max() == 0


def test_frames_queued_before_the_request_are_skipped(monkeypatch):
    webcam = Webcam(scene=plain(RED))
    # On a busy machine, waiting for the processor would look like waiting for the camera.
    clock = SimpleNamespace(perf_counter=lambda: webcam.waited, thread_time=lambda: 0)
    monkeypatch.setattr("node_client.capabilities.camera.feeds.time", clock)
    snap = photographer(webcam)
    assert color_of(snap()[1]) == RED
    webcam.fill_queue()
    webcam.scene = plain(BLUE)

    assert color_of(snap()[1]) == BLUE


@pytest.mark.parametrize("path", ["/stream", "/still.jpg"])
async def test_each_photo_of_a_network_camera_is_new(start_device, network_camera, path):
    node = await start_device(cameras=[network_camera.url + path])
    assert color_of((await node("camera.snap")).blob) == RED
    await asyncio.sleep(0.6)  # Time for red frames to pile up, were they not read.
    network_camera.scene = lambda: plain(BLUE)
    asked = datetime.now(UTC)

    second = await node("camera.snap", delayMs=200)

    assert color_of(second.blob) == BLUE
    assert datetime.fromisoformat(second.data["capturedAt"]) > asked


async def test_a_rotation_tag_is_applied_before_shrinking(start_device, tmp_path):
    sideways = Image.new("RGB", (400, 200), "blue")
    sideways.paste("red", (0, 0, 200, 200))
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways.save(tmp_path / "Sideways.JPG", exif=exif)
    node = await start_device(cameras=[str(tmp_path / "Sideways.JPG")])

    reply = await node("camera.snap", maxWidth=100)

    upright = cameras.decode(reply.blob)
    assert upright.shape[:2] == (reply.data["height"], reply.data["width"]) == (200, 100)
    assert color_of(cameras.encode(upright[:90])) == RED


async def test_cameras_are_chosen_by_facing_id_or_name(start_device, tmp_path):
    red = cameras.write_video(tmp_path / "red.avi", [plain(RED)] * 3)
    coded = cameras.write_video(tmp_path / "qr.avi", [cameras.with_qr("hello")] * 3)
    node = await start_device(cameras=[red, f"back={coded}"])

    listed = (await node("camera.list")).data["devices"]
    assert [(d["id"], d["name"]) for d in listed] == [("0", "red.avi"), ("1", "back")]
    assert color_of((await node("camera.snap", facing="front")).blob) == RED
    for choice in ({"facing": "back"}, {"deviceId": 1}, {"deviceId": "Back"}):
        assert cameras.read_qr((await node("camera.snap", **choice)).blob) == "hello"
    assert "1 (back)" in (await node.refusal("camera.snap", deviceId="garden")).message


async def test_a_clip_plays_while_photos_share_the_camera(start_device, network_camera, tmp_path):
    network_camera.scene = walking
    node = await start_device(cameras=[network_camera.url + "/stream"])

    clip, photo = await asyncio.gather(
        node("camera.clip", durationMs=2000, maxWidth=161), node("camera.snap")
    )

    (tmp_path / "clip.mp4").write_bytes(clip.blob)
    frames = list(cameras.frames_of(tmp_path / "clip.mp4"))
    assert (len(frames), frames[0].shape[:2], clip.data["durationMs"]) == (30, (120, 160), 2000)
    assert len({frame[60, :, 0].argmax() for frame in frames}) > 1
    assert photo.data["width"] == 320 and network_camera.viewers == 1


async def test_the_camera_is_let_go_when_idle(start_device, network_camera, monkeypatch):
    monkeypatch.setattr(child, "IDLE_SECONDS", 0.1)
    node = await start_device(cameras=[network_camera.url + "/stream"])
    assert not camera_processes()

    await node("camera.snap")

    await eventually(lambda: not camera_processes() and network_camera.viewers == 0)
    assert color_of((await node("camera.snap")).blob) == RED


async def test_a_dead_stream_is_named_without_its_password(start_device, network_camera):
    network_camera.on = False
    url = network_camera.url.replace("://", "://admin:hunter2@") + "/stream?pwd=hunter2"
    node = await start_device(cameras=[url])

    refusal = await node.refusal("camera.snap")

    assert refusal.code == "CAMERA_UNAVAILABLE" and network_camera.url in refusal.message
    assert "hunter2" not in refusal.message + json.dumps((await node("camera.list")).data)
    network_camera.on = True
    assert color_of((await node("camera.snap")).blob) == RED


async def test_a_watch_reports_motion_and_outlives_restarts(
    start_device, network_camera, monkeypatch
):
    monkeypatch.setattr(watch, "RETRY_SECONDS", 0.1)
    options = {"cameras": [network_camera.url + "/stream"]}
    first = await start_device(**options)
    assert (await first("camera.watch", cooldownMs=500)).data["watching"]
    await first.stack.aclose()
    assert first.events.empty() and not camera_processes()

    node = await start_device(**options)
    await eventually(lambda: network_camera.viewers and camera_processes())
    camera_processes()[0].kill()
    network_camera.scene = walking
    name, data = await node.event()
    assert (name, data["deviceId"]) == ("motion", "0") and data["area"] > 0.02
    network_camera.scene = lambda: plain(GREY)
    while (await node.event())[0] != "motion.end":
        pass

    await node("camera.watch", enabled=False)
    assert node.device.status()["watching"] is False


async def test_a_stored_watch_does_not_resume_once_denied(start_device, network_camera):
    options = {"cameras": [network_camera.url + "/stream"]}
    await (await start_device(**options))("camera.watch")

    node = await start_device(**options, deny=["camera.watch"])

    await node("camera.snap")
    assert node.device.status()["watching"] is False


def events_for(pictures, **params):
    events, clock = [], itertools.count(100, 0.2)
    motion = watch.Motion(WatchParams(**params), lambda name, _: events.append(name))
    changes = Changes(lambda data, _: motion.see(data["area"], next(clock)))
    for picture in pictures:
        changes.take(picture)
    return events


def test_changing_light_is_not_motion():
    assert events_for([plain((level,) * 3) for level in (60, 60, 140, 200, 90, 60)]) == []


def test_steady_motion_is_reported_once_per_cooldown_and_then_ends():
    moving = [with_square(step * 40 % 240) for step in range(25)]

    events = events_for([*moving, *[plain(GREY)] * 30], cooldownMs=4000)

    assert events == ["motion", "motion", "motion.end"]


def test_sensitivity_decides_whether_something_small_counts():
    pictures = [plain(GREY) for _ in range(6)]
    for step, picture in enumerate(pictures):
        picture[100:120, step * 20 : step * 20 + 20] = 255

    assert events_for(pictures, sensitivity=0.3) == []
    assert events_for(pictures, sensitivity=1) == ["motion"]


async def test_linux_lists_webcams_but_not_their_metadata_or_codecs(start_device):
    found = {"video0": ("C920", 0), "video1": ("C920", 1), "video10": ("bcm2835-codec-decode", 0)}
    for device, (name, index) in found.items():
        (camera_sources.VIDEO_DEVICES / device).mkdir(parents=True)
        (camera_sources.VIDEO_DEVICES / device / "name").write_text(f"{name}\n")
        (camera_sources.VIDEO_DEVICES / device / "index").write_text(f"{index}\n")
    node = await start_device("linux")

    assert [d["name"] for d in (await node("camera.list")).data["devices"]] == ["C920"]


@pytest.mark.parametrize(
    ("system", "name", "output"),
    [
        ("macos", "system_profiler", '{"SPCameraDataType": [{"_name": "高清相机"}]}'),
        ("windows", "powershell", "高清相机"),
    ],
)
async def test_other_systems_are_asked_for_cameras(start_device, stand_in, system, name, output):
    stand_in(name, f"print({output!r})")
    node = await start_device(system)

    assert [d["name"] for d in (await node("camera.list")).data["devices"]] == ["高清相机"]


def test_a_password_after_an_at_sign_in_the_query_is_not_shown():
    from node_client.capabilities.camera_sources import Source

    source = Source.parse("http://127.0.0.1:9/video.cgi?user=me@example.com&pwd=hunter2")
    assert source.name == "http stream"
