// What covers the page: a canvas, the black screen, notices, and above all the camera's sign.

import { isOpen } from "../device/lens.js";
import { state } from "../device/motion.js";
import { change, settings } from "../settings.js";
import { language, say, write } from "./words.js";

const $ = (selector) => document.querySelector(selector);

let shownNotices;

function renderCanvas(url) {
  const frame = $("#canvas iframe");
  $("#canvas").hidden = !url;
  if ((frame?.src ?? null) === url) return;
  frame?.remove();
  if (!url) return;
  const fresh = document.createElement("iframe");
  // Without allow-same-origin, a canvas cannot reach the keys or the camera of this page.
  fresh.setAttribute("sandbox", "allow-scripts allow-forms");
  $("#canvas").prepend(Object.assign(fresh, { src: url, title: "Canvas" }));
}

function noticeCard(notice) {
  const card = $("#notice").content.firstElementChild.cloneNode(true);
  card.querySelector("strong").textContent = notice.title;
  card.querySelector("p").textContent = notice.body;
  card.querySelector("time").textContent = new Date(notice.at).toLocaleString(language(), {
    weekday: "short",
    hour: "numeric",
    minute: "2-digit",
  });
  card.querySelector("button").onclick = () =>
    change({ notices: settings.notices.filter((other) => other !== notice) });
  return card;
}

export function renderOverlays(serving) {
  renderCanvas(serving && settings.canvas ? settings.canvasUrl : null);
  $("#black").hidden = !(serving && settings.black);
  document.body.classList.toggle("covered", !$("#black").hidden || !$("#canvas").hidden);
  document.body.classList.toggle("black", !$("#black").hidden);
  document.body.classList.toggle("watching", state.watching);
  $("#camera-sign").hidden = !isOpen();
  write($("#camera-sign strong"), say(state.motion ? "moving" : state.watching ? "watching" : "cameraOn"));
  if (shownNotices !== settings.notices) {
    shownNotices = settings.notices;
    $("#notices").replaceChildren(...shownNotices.map(noticeCard));
  }
}

$("#go-black").onclick = () => {
  change({ black: true });
  document.documentElement.requestFullscreen?.().catch(() => {}); // An iPhone has no full screen.
};
$("#black").onclick = () => {
  change({ black: false });
  if (document.fullscreenElement) document.exitFullscreen();
};
$("#canvas button").onclick = () => change({ canvasUrl: null });
$("#camera-sign button").onclick = () => change({ camera: false, watch: null });
