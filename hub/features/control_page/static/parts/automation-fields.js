// Controls that the forms for jobs and rules share.
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { select } from "../lib/ui.js";

const TYPING_MS = 250;
const UNITS = [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]];
let lists = 0;

export const input = (value, attributes = {}) =>
  h("input", { value: value ?? "", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/** An input with suggestions, each a value or a pair of value and label. Others can be typed. */
export function suggesting(value, choices, attributes = {}) {
  const id = `choices-${++lists}`;
  const control = input(value, { list: id, ...attributes });
  const options = choices.map((each) => [each].flat()).map(([value, label]) => h("option", { value, label }));
  return { control, parts: [control, h("datalist", { id }, options)] };
}

export function tick(label, checked) {
  const control = h("input", { type: "checkbox", checked: Boolean(checked) });
  return { control, element: h("label.tick", {}, control, label) };
}

export function lengthText(seconds) {
  if (!seconds) return "";
  const [unit, size] = UNITS.find(([, size]) => seconds % size === 0) ?? ["s", 1];
  return `${seconds / size}${unit}`;
}

/** Leaves out what is empty. */
export const filled = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== "" && value !== false && value != null));

/**
 * A menu whose choice decides which fields follow. Each kind has a `title`, and `build` to give its
 * `fields` and a way to `read` them. What was typed for a kind is kept while another is shown.
 */
export function switching(kinds, chosen, attributes = {}) {
  const menu = select(Object.entries(kinds).map(([name, { title }]) => [name, title]), chosen, attributes);
  const body = h(".stack");
  const built = {};
  const current = () => (built[menu.value] ??= kinds[menu.value].build());
  const show = () => fill(body, current().fields);
  menu.addEventListener("change", show);
  show();
  return { menu, body, read: () => current().read() };
}

/** Says back how the hub understands the times that `ask` gives, while they are typed. */
export function timesSaidBack(controls, ask, runsTitle = t("next_runs")) {
  const note = h(".said.small", { role: "status" });
  let newest = 0;
  let timer;
  const update = async (mine) => {
    const asked = ask();
    const answer = asked && (await api("/api/automation-form/times", asked).catch((error) => ({ problem: error.message })));
    if (mine !== newest) return;
    note.classList.toggle("unclear", Boolean(answer?.problem));
    const text = answer?.problem ?? answer?.said;
    fill(
      note,
      text && h("p", {}, text[0].toUpperCase() + text.slice(1)),
      answer?.runs?.length > 0 && [h("p.muted", {}, runsTitle), answer.runs.map((run) => h("p.muted", {}, run))],
    );
  };
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(update, TYPING_MS, ++newest);
  };
  for (const control of controls) control.addEventListener("input", soon);
  update(newest);
  return note;
}
