// A browser opens six connections to a host at most, and an event stream keeps one for good.
// So only the tab that was used last holds a stream, and the others poll.
import { listen } from "./api.js";

/** Listens to `path` while this is the tab in use. Returns a check of whether it is. */
export function listenWhileInUse(path, onEvent, signal) {
  const tabs = new BroadcastChannel("event-stream");
  let held;
  let latest = 0;
  const release = () => {
    held?.abort();
    held = undefined;
  };
  const claim = () => {
    if (held || document.hidden) return;
    // The fraction decides between tabs that claim at the same moment.
    latest = Math.max(latest + 1, Date.now()) + Math.random();
    tabs.postMessage(latest);
    held = new AbortController();
    listen(path, onEvent, held.signal);
  };
  tabs.onmessage = ({ data }) => {
    if (data <= latest) return;
    latest = data;
    release();
  };
  for (const type of ["focus", "pointerdown", "keydown", "visibilitychange"]) addEventListener(type, claim, { signal });
  signal.addEventListener("abort", () => {
    release();
    tabs.close();
  });
  claim();
  return () => Boolean(held);
}
