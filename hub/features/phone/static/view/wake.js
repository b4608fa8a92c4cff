// Keeps the screen on. Browsers drop the lock whenever the page is hidden.

import { changed } from "../settings.js";

let lock = null;
let asking = false;

/** Whether the last request failed, as in Low Power Mode or a browser without wake locks. */
export let refused = !navigator.wakeLock;

export async function keepAwake(wanted) {
  if (!wanted) return lock?.release();
  if (asking || lock?.released === false || document.hidden || !navigator.wakeLock) return;
  asking = true;
  lock = await navigator.wakeLock.request("screen").catch(() => null);
  if (refused !== !lock) {
    refused = !lock;
    changed();
  }
  asking = false;
}
