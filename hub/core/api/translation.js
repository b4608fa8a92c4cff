// How every page finds its texts. The hub serves this after a line that defines CATALOGUES.

export const LANGUAGES = Object.keys(CATALOGUES);

/** The reader's choice; failing that, the browser's language; and failing that, English. */
export const chooseLanguage = (choice) =>
  [choice, navigator.language.split("-")[0]].find((wanted) => LANGUAGES.includes(wanted)) ?? "en";

/** Fills each {name} from `values`, which stay text. An unknown key gives undefined. */
export function textIn(language, key, values = {}) {
  if (!Object.hasOwn(CATALOGUES[language], key)) return undefined;
  return CATALOGUES[language][key].replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}
