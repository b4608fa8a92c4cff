// Puts the page into the reader's language.

import { change, settings } from "../settings.js";
import en from "./words.en.js";
import zh from "./words.zh.js";

export const language = () => settings.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function say(key, values = {}) {
  return (language() === "zh" ? zh : en)[key]?.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Rewrites an element only if it differs, so that screen readers hear only news. */
export function write(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

export function translate() {
  document.documentElement.lang = language() === "zh" ? "zh-Hans" : "en";
  for (const element of document.querySelectorAll("[data-say]")) write(element, say(element.dataset.say));
}

document.querySelector("#language").onclick = () => change({ language: language() === "zh" ? "en" : "zh" });
