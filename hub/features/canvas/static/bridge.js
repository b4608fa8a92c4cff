// Runs inside the agent's content: it reports taps and edits to the viewer, and runs script sent later.
(() => {
  const FIELDS = "select, textarea, input:not([type=button], [type=submit], [type=reset], [type=image])";
  const SETTLE_MS = 400;
  const tell = (message) => parent.postMessage(message, "*");
  const isTick = (field) => field.type === "checkbox" || field.type === "radio";

  async function run(source) {
    try {
      let value = (0, eval)(source);
      if (typeof value === "function" && /^\s*(async\s*)?(\(\s*\)|function\s*\()/.test(source)) {
        value = value();
      }
      return { ok: true, value: (JSON.stringify(await value) ?? "undefined").slice(0, 10000) };
    } catch (error) {
      return { ok: false, value: String(error).slice(0, 1000) };
    }
  }

  // Whether the content's own handler has already reported the gesture that is being handled.
  let reported = false;

  function send(action, data) {
    reported = true;
    setTimeout(() => (reported = false));
    tell({ tap: { action: String(action), data } });
  }
  window.nodehub = { send, run };

  // Edits. The viewer keeps them until they are sent, and hands them to the next content.

  const edited = new WeakSet();

  /** Each field, under a key that the same field has in the next content too. */
  function keyedFields() {
    const counts = new Map();
    const keyed = new Map();
    for (const field of document.querySelectorAll(FIELDS)) {
      if (["password", "file", "hidden"].includes(field.type)) continue;
      const name = field.name || field.id || field.dataset.action || field.placeholder;
      const kind = JSON.stringify([dataOf(field.form), field.form?.dataset.action, field.type, name, isTick(field) && field.value]);
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      keyed.set(field, kind + counts.get(kind));
    }
    return keyed;
  }

  function keysOf(fields) {
    const keyed = keyedFields();
    return [...fields].map((field) => keyed.get(field)).filter(Boolean);
  }

  const chosenIn = (select) => [...select.selectedOptions].map((option) => option.value);

  function restore(drafts, focused) {
    for (const [field, key] of keyedFields()) {
      if (!drafts.has(key) || edited.has(field)) continue;
      const draft = drafts.get(key);
      if (isTick(field)) field.checked = draft;
      else if (!field.options) field.value = draft;
      else if (field.multiple || [...field.options].some((option) => option.value === draft[0])) {
        for (const option of field.options) option.selected = draft.includes(option.value);
      }
      field.dispatchEvent(new Event("input", { bubbles: true }));
      if (key === focused) field.focus();
    }
  }

  addEventListener("input", ({ target, isTrusted }) => {
    const keyed = keyedFields();
    if (!isTrusted || !keyed.has(target)) return;
    edited.add(target);
    const isSibling = (field) => field.type === "radio" && field.name === target.name && field.form === target.form;
    const changed = target.type === "radio" ? [...keyed.keys()].filter(isSibling) : [target];
    const stateOf = (field) => (isTick(field) ? field.checked : field.options ? chosenIn(field) : field.value);
    tell({ edits: changed.map((field) => [keyed.get(field), stateOf(field)]), focused: keyed.get(target) });
  }, true);

  addEventListener("reset", ({ target }) => tell({ cleared: keysOf(target.elements) }));

  addEventListener("message", async ({ source, data }) => {
    if (source !== parent) return;
    if (data.drafts) restore(data.drafts, data.focused);
    if (!data.source) return;
    const result = await run(data.source);
    if (data.answer) tell({ result: { id: data.id, ...result } });
  });

  // Taps. `fields` names the edits that a tap carries.

  const report = (tap, fields = []) => reported || tell({ tap, fields: keysOf(fields) });

  const labelOf = (element) =>
    element.textContent.trim().slice(0, 100) || element.ariaLabel || element.value || element.id || element.title;
  const nameOf = (element) => element.dataset.action || labelOf(element);

  /** Whether only its label tells this button from another. */
  function hasTwin(button) {
    const said = (element) => JSON.stringify([element.dataset.action, element.getAttribute("value"), dataAround(element)]);
    const isTwin = (other) => other !== button && other.dataset.action === button.dataset.action && said(other) === said(button);
    return [...document.querySelectorAll("[data-action]:not(form)")].some(isTwin);
  }

  function dataOf(element) {
    const { action, ...data } = element?.dataset ?? {};
    return data;
  }

  /** With that of the row or card that it stands in, which often says what a button is about. */
  const dataAround = (element) =>
    element && element !== document.body ? { ...dataAround(element.parentElement), ...dataOf(element) } : {};

  function valueOf(field) {
    if (field.multiple && field.options) return chosenIn(field);
    return field.type === "checkbox" && !field.hasAttribute("value") ? field.checked : field.value;
  }

  function formValues(form, submitter) {
    const fields = new FormData(form, submitter);
    const data = {};
    // HTML leaves out a box that is not ticked, and a field that has only an id.
    for (const field of form.querySelectorAll(FIELDS)) {
      if (field.disabled) continue;
      if (field.type === "checkbox" && (field.name || field.id)) data[field.name || field.id] = field.checked;
      else if (field.id && !field.name) data[field.id] = isTick(field) ? field.checked : valueOf(field);
    }
    for (const name of fields.keys()) {
      const values = fields.getAll(name).map((value) => value.name ?? value);
      data[name] = values.length > 1 ? values : values[0];
    }
    return data;
  }

  // If the first click of a double one takes its row away, the second would land on the next row.
  let clicked;
  addEventListener("click", (event) => {
    const control = event.target.closest?.("[data-action]:not(form), button");
    if (event.detail <= 1) clicked = control;
    if (!control?.closest("[data-action]") || control === clicked) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);

  addEventListener("click", (event) => {
    const target = event.target.closest?.(`[data-action]:not(form), button, [type=button], a[href], ${FIELDS}`);
    if (!target || !event.isTrusted || (target.form && ["submit", "image", "reset"].includes(target.type))) return;
    const link = target.getAttribute("href");
    // A field speaks when it changes, also if its label was tapped.
    if (target.matches(FIELDS) || (!link && !target.matches("button") && event.target.closest("label")?.control)) return;
    if (link?.startsWith("#") && !target.dataset.action) return;
    if (link) event.preventDefault();
    // A button with a handler of its own is the page's business, unless it names an action.
    if (target.onclick && !target.dataset.action) return;
    if (/^(https?|mailto|tel):/i.test(link) && !target.dataset.action) return tell({ open: link });
    const data = { ...dataOf(target.form), ...dataAround(target), ...(target.form && formValues(target.form)) };
    if (link) data.href = link;
    if (target.matches("button[value]")) data[target.name || "value"] = target.value;
    report({ action: nameOf(target) || "tap", ...(hasTwin(target) && { button: labelOf(target) }), data }, target.form?.elements);
  });

  const settling = new WeakMap();

  addEventListener("change", ({ target: field, isTrusted }) => {
    const control = field.closest?.("[data-action]:not(form)");
    if (!control || !isTrusted || !field.matches(FIELDS)) return;
    const option = field.multiple ? null : field.selectedOptions?.[0];
    const data = { ...dataAround(field), ...dataOf(option), value: valueOf(field) };
    if (field.name) data.name ??= field.name;
    if (field.type === "checkbox") data.checked = field.checked;
    const tellChange = () => report({ action: control.dataset.action, data }, [field]);
    if (reported || !["range", "number"].includes(field.type)) return tellChange();
    // Each press of an arrow key is a change, and only the last is meant.
    clearTimeout(settling.get(field));
    settling.set(field, setTimeout(tellChange, SETTLE_MS));
  });

  addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    const { target: form, submitter } = event;
    const pressed = submitter && nameOf(submitter);
    const data = { ...dataAround(form), ...dataAround(submitter), ...formValues(form, submitter) };
    if (submitter?.matches("button[value]:not([name])")) data.value ??= submitter.value;
    const tap = { action: form.dataset.action || pressed || "submit", data };
    const buttons = [...form.elements].filter((element) => element.type === "submit");
    if (pressed && (buttons.length > 1 || submitter.dataset.action)) tap.button = hasTwin(submitter) ? labelOf(submitter) : pressed;
    report(tap, form.elements);
  });

  tell({ started: true });
})();
