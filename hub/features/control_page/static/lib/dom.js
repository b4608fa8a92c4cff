// Elements are built here and nowhere else. Strings always become text, never markup.
import { settle } from "./gestures.js";

/** h("button.primary", { onclick }, "Save"). Children that are null or false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

/**
 * Redraws a list while a keyboard user keeps their place in it. Give each row a `data-key`: focus
 * then follows its row, and never passes to the button of a row that took its place.
 */
export function redraw(element, ...children) {
  const places = () => {
    const counts = new Map();
    const controls = [...element.querySelectorAll("button, a, input, summary")];
    const place = (control) => {
      // Without a key, a control is known only while the list keeps its length.
      const row = control.closest("[data-key]")?.dataset.key ?? controls.length;
      counts.set(row, (counts.get(row) ?? 0) + 1);
      return `${row}:${counts.get(row)}`;
    };
    return new Map(controls.map((control) => [place(control), control]));
  };
  const before = places();
  const [focused] = [...before].find(([, control]) => control === document.activeElement) ?? [];
  fill(element, ...children);
  const after = places();
  if (before.size && String([...before.keys()]) !== String([...after.keys()])) settle(element);
  if (!focused) return;
  element.tabIndex = -1;
  (after.get(focused) ?? element).focus({ preventScroll: true });
}
