// Runs inside the agent's content: it reports taps to the viewer, and runs script sent later.
(() => {
  const tap = (action, data) => parent.postMessage({ tap: { action: String(action), data } }, "*");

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
  window.nodehub = { send: tap, run };

  addEventListener("message", async ({ source, data }) => {
    if (source !== parent || !data.source) return;
    const result = await run(data.source);
    if (data.answer) parent.postMessage({ result: { id: data.id, ...result } }, "*");
  });

  const nameOf = (element) =>
    element.dataset.action || element.textContent.trim().slice(0, 100) || element.value || element.id;

  addEventListener("click", (event) => {
    const target = event.target.closest?.("[data-action]:not(form), button, [type=button], a[href]");
    if (!target || !event.isTrusted || (target.form && target.type === "submit")) return;
    const link = target.getAttribute("href");
    if (link?.startsWith("#") && !target.dataset.action) return;
    if (link) event.preventDefault();
    // A button with a handler of its own is the page's business, unless it names an action.
    if (target.onclick && !target.dataset.action) return;
    const { action, ...data } = target.dataset;
    tap(nameOf(target) || "tap", link ? { ...data, href: link } : data);
  });

  addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    const fields = new FormData(event.target, event.submitter);
    const data = {};
    for (const name of fields.keys()) {
      const values = fields.getAll(name).map((value) => value.name ?? value);
      data[name] = values.length > 1 ? values : values[0];
    }
    tap(event.target.dataset.action || (event.submitter && nameOf(event.submitter)) || "submit", data);
  });
})();
