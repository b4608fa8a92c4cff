// The battery, where the browser tells it (Safari and Firefox do not), and the kind of phone.

import { changed } from "../settings.js";

const agent = navigator.userAgent;
// An iPad calls itself a Mac.
const isApple = /iPhone|iPad/.test(agent) || (/Macintosh/.test(agent) && navigator.maxTouchPoints > 1);

export const os = isApple ? "ios" : /Android/.test(agent) ? "android" : "web";
export let battery;

export async function followBattery(onChange) {
  const source = await navigator.getBattery?.().catch(() => null);
  if (!source) return;
  const read = () => {
    battery = { percent: Math.round(source.level * 100), charging: source.charging };
    changed();
  };
  read();
  source.onlevelchange = source.onchargingchange = () => {
    read();
    onChange(battery);
  };
}

export function status() {
  return { data: battery ? { battery } : { note: "This phone's browser does not tell the battery level." } };
}

export function info() {
  return { data: { os, kind: "phone", browser: agent } };
}
