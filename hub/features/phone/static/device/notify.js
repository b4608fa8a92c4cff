// Notifications: the system's own where the browser allows them, and otherwise in the page.

import { change, settings } from "../settings.js";
import { NodeError, oneOf, permissionRequired, text, within } from "./errors.js";
import { learn } from "./permissions.js";

const KEPT_NOTICES = 20;

export async function askToNotify() {
  if (!window.Notification) return;
  learn("notify", (await Notification.requestPermission()).replace("default", "prompt"));
}

async function showInSystem(title, body, priority) {
  if (!window.Notification || !navigator.serviceWorker) {
    const advice = "On iOS, add the page to the Home Screen and pair it there.";
    throw new NodeError("NOTIFY_UNAVAILABLE", `This browser has no system notifications. ${advice}`);
  }
  if (Notification.permission !== "granted") throw permissionRequired("NOTIFY", "notifications");
  const untrusted = new NodeError(
    "NOTIFY_UNAVAILABLE",
    "The browser shows system notifications only once it trusts the hub. See /phone/trust.html.",
  );
  try {
    // Phones show notifications only through a service worker.
    await navigator.serviceWorker.register("notifier.js");
    const worker = await within(10_000, navigator.serviceWorker.ready, untrusted);
    const manner = { silent: priority === "passive", requireInteraction: priority === "timeSensitive" };
    await worker.showNotification(title, { body, ...manner });
  } catch (error) {
    if (error === untrusted || error.name === "SecurityError") throw untrusted;
    throw new NodeError("NOTIFY_UNAVAILABLE", `The browser did not show it (${error.message}).`);
  }
}

export async function notify(params) {
  const [given, body] = [text(params, "title", 500), text(params, "body", 10_000)];
  if (!(given + body).trim()) throw new NodeError("INVALID_PARAMS", "Give a title or a body.");
  const title = given || "nodehub";
  const priority = oneOf(params, "priority", "active", ["passive", "active", "timeSensitive"]);
  const delivery = oneOf(params, "delivery", "auto", ["system", "overlay", "auto"]);
  let note = "It is shown in the phone's page until someone dismisses it.";
  if (delivery !== "overlay") {
    try {
      await showInSystem(title, body, priority);
      return { data: { shown: "system" } };
    } catch (error) {
      if (delivery === "system") throw error;
      note += ` ${error.message}`;
    }
  }
  change({ notices: [{ title, body, at: Date.now() }, ...settings.notices].slice(0, KEPT_NOTICES) });
  if (priority !== "passive" && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(200);
  return { data: { shown: "overlay", note } };
}
