// Elements are built here and nowhere else. Strings always become text, never markup.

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

/** Redraws a list while a keyboard user keeps their place in it. */
export function redraw(element, ...children) {
  const controls = () => [...element.querySelectorAll("button, a, input, summary")];
  const place = controls().indexOf(document.activeElement);
  fill(element, ...children);
  if (place >= 0) (controls()[place] ?? controls().at(-1))?.focus();
}
