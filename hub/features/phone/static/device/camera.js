// Photos and clips.

import { settings } from "../settings.js";
import { NodeError, number, oneOf, sleep, text, unless } from "./errors.js";
import * as lens from "./lens.js";

const MAX_BYTES = 32 * 1024 * 1024;
const CLIP_BITS_PER_SECOND = 2_500_000; // The longest clip then stays well under MAX_BYTES.
const FRAME_MS = 40;
const CLIP_TYPES = ["video/mp4;codecs=avc1", "video/mp4", "video/webm"];
const POSITIONS = { user: "front", environment: "back" };

/** With no choice made, a watching camera is used, so a photo shows what it saw move. */
export function chosenCamera(params) {
  const facing = oneOf(params, "facing", null, ["front", "back"]);
  const deviceId = text(params, "deviceId", 200);
  if (facing || deviceId) return { facing, deviceId };
  return settings.watch?.camera ?? { facing: settings.facing };
}

export function currentCamera() {
  const { deviceId, facingMode } = lens.track().getSettings();
  return { deviceId, facing: POSITIONS[facingMode] };
}

export async function list() {
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(
    (device) => device.kind === "videoinput",
  );
  const devices = cameras.map((camera, index) => ({
    id: camera.deviceId,
    name: camera.label || `Camera ${index}`,
    position: POSITIONS[camera.getCapabilities?.().facingMode?.[0]] ?? "unspecified",
    deviceType: "device",
  }));
  return { data: { devices } };
}

function sizeWithin(maxWidth, step = 1) {
  const { videoWidth, videoHeight } = lens.video;
  const rounded = (length) => Math.max(step, Math.floor(length / step) * step);
  const width = rounded(Math.min(maxWidth, videoWidth));
  return { width, height: rounded((videoHeight * width) / videoWidth) };
}

export async function snap(params, signal) {
  const maxWidth = number(params, "maxWidth", 1600, 16);
  const quality = number(params, "quality", 0.9, 0.01, 1);
  const delay = number(params, "delayMs", 0, 0, 10_000);
  return lens.use(chosenCamera(params), signal, async (live) => {
    await unless(live, sleep(delay).then(lens.nextFrame));
    const size = sizeWithin(maxWidth);
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(lens.video, 0, 0, size.width, size.height);
    const facts = { capturedAt: new Date().toISOString(), dark: lens.isDark(), ...currentCamera() };
    const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
    return { data: { format: "jpg", ...size, ...facts }, blob };
  });
}

async function record(stream, durationMs, signal) {
  const mimeType = CLIP_TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const recorder = new MediaRecorder(stream, { mimeType, videoBitsPerSecond: CLIP_BITS_PER_SECOND });
  const pieces = [];
  recorder.ondataavailable = ({ data }) => pieces.push(data);
  const began = new Promise((resolve) => (recorder.onstart = resolve));
  const ended = new Promise((resolve) => (recorder.onstop = resolve));
  recorder.start();
  try {
    await unless(signal, Promise.race([began, ended, sleep(5000)]));
    const started = performance.now();
    await unless(signal, Promise.race([sleep(durationMs), ended]));
    durationMs = Math.round(performance.now() - started);
  } finally {
    if (recorder.state !== "inactive") recorder.stop();
  }
  await ended;
  const blob = new Blob(pieces, { type: mimeType.split(";")[0] });
  if (!blob.size) throw new NodeError("CAMERA_UNAVAILABLE", "The browser recorded nothing. Try a photo.");
  if (blob.size > MAX_BYTES) throw new NodeError("PAYLOAD_TOO_LARGE", "Ask for a shorter clip.");
  return { blob, durationMs };
}

/** A track of the camera's picture at `size`, which lasts until it is stopped. */
function pictureTrack(size) {
  if (size.width === lens.video.videoWidth) return lens.track().clone();
  // Recorders can ignore a track's size constraints, so a smaller picture is drawn.
  const canvas = Object.assign(document.createElement("canvas"), size);
  const draw = () => canvas.getContext("2d").drawImage(lens.video, 0, 0, size.width, size.height);
  draw();
  const [track] = canvas.captureStream().getTracks();
  const timer = setInterval(() => (track.readyState === "live" ? draw() : clearInterval(timer)), FRAME_MS);
  return track;
}

export async function clip(params, signal) {
  const maxWidth = number(params, "maxWidth", 1280, 16);
  const wantedMs = number(params, "durationMs", 3000, 100, 60_000);
  return lens.use(chosenCamera(params), signal, async (live) => {
    const facts = { ...sizeWithin(maxWidth, 2), ...currentCamera() }; // Codecs need even sides.
    const wantsSound = params.includeAudio !== false && settings.microphone;
    const sound = wantsSound ? await lens.capture("microphone", { audio: true }).catch(() => null) : null;
    const stream = sound ?? new MediaStream();
    try {
      stream.addTrack(pictureTrack({ width: facts.width, height: facts.height }));
      const { blob, durationMs } = await record(stream, wantedMs, live);
      const format = blob.type.split("/")[1];
      return { data: { format, durationMs, hasAudio: Boolean(sound), ...facts }, blob };
    } finally {
      lens.release(stream);
    }
  });
}
