// One gesture acts once, and only on what the person saw. This holds for every button on the page.

const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 30;
// About as long as it takes to notice a change and hold back a click.
const SETTLE_MS = 600;
const settling = new WeakMap();

/** The buttons in `element` have just appeared or moved, so a click now was meant for another. */
export function settle(element) {
  for (const control of element.querySelectorAll("button")) {
    control.ariaDisabled = "true";
    clearTimeout(settling.get(control));
    settling.set(control, setTimeout(() => (control.ariaDisabled = null), SETTLE_MS));
  }
  return element;
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

let touched = false;
let lastTap;

/** Not every browser counts taps as it counts clicks. */
function isSecondTap({ detail, timeStamp, x, y }) {
  if (!touched || !detail) return false;
  const before = lastTap;
  lastTap = { timeStamp, x, y };
  return before && timeStamp - before.timeStamp < DOUBLE_TAP_MS && Math.hypot(x - before.x, y - before.y) < DOUBLE_TAP_PX;
}

function onClick(event) {
  const control = event.target.closest("button, a.button");
  if (control && (isSecondTap(event) || event.detail > 1 || control.ariaDisabled === "true")) swallow(event);
}

function onKey(event) {
  if (event.repeat && event.key === "Enter" && !event.shiftKey) swallow(event);
}

addEventListener("pointerdown", (event) => (touched = event.pointerType === "touch"), true);
addEventListener("click", onClick, true);
addEventListener("keydown", onKey, true);
