// Puts the page into the reader's language. The hub makes strings.js from strings/.

import { change, settings } from "../settings.js";
import { chooseLanguage, LANGUAGES, textIn } from "../strings.js";

export const language = () => chooseLanguage(settings.language);
export const say = (key, values) => textIn(language(), key, values);

export const when = (time) =>
  new Date(time).toLocaleString(language(), { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

const nextLanguage = () => LANGUAGES[(LANGUAGES.indexOf(language()) + 1) % LANGUAGES.length];

/** Rewrites an element only if it differs, so that screen readers hear only news. */
export function write(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

export function translate() {
  document.documentElement.lang = say("language.tag");
  write(document.querySelector("#language"), textIn(nextLanguage(), "language.name"));
  for (const element of document.querySelectorAll("[data-say]")) write(element, say(element.dataset.say));
}

document.querySelector("#language").onclick = () => change({ language: nextLanguage() });
