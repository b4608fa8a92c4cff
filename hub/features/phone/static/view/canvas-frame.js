// The frame that holds a canvas. One that did not load is loaded again until it does.

import { language } from "./words.js";

const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 30_000;

const holder = document.querySelector("#canvas");
let frame, retry;

function load(url, pause) {
  clearTimeout(retry);
  frame?.remove();
  frame = undefined;
  if (!url) return;
  frame = Object.assign(document.createElement("iframe"), { src: url, title: "Canvas", name: language() });
  // Without allow-same-origin, a canvas cannot reach the keys or the camera of this page.
  frame.setAttribute("sandbox", "allow-scripts allow-forms allow-popups allow-popups-to-escape-sandbox");
  holder.prepend(frame);
  // A browser does not tell whether a frame failed, and only the hub's viewer says that it started.
  if (!holder.classList.toggle("loading", new URL(url).pathname.startsWith("/canvas/"))) return;
  const retryIn = (ms) => {
    clearTimeout(retry);
    if (holder.classList.contains("loading")) retry = setTimeout(load, ms, url, Math.min(pause * 2, LONGEST_RETRY_MS));
  };
  frame.onload = () => retryIn(pause);
  retryIn(LONGEST_RETRY_MS);
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== frame?.contentWindow || data !== "nodehub-canvas-started") return;
  clearTimeout(retry);
  holder.classList.remove("loading");
});

export function renderCanvas(url) {
  holder.hidden = !url;
  if ((frame?.src ?? null) !== url) load(url, FIRST_RETRY_MS);
}
