import { api, remove, watch } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { dateTime, language, t } from "../lib/i18n.js";
import { badge, button, copyable, dialog, field, heading, select, toast } from "../lib/ui.js";
import { modelForm } from "../parts/model-form.js";
import { qrCode } from "../parts/qr.js";
import { timezoneForm } from "../parts/timezone-form.js";

const section = (title, ...content) => h("section.card.stack", {}, h("h2", {}, title), content);

function appearance() {
  const setLanguage = (event) => {
    localStorage.language = event.target.value;
    location.reload();
  };
  const setTheme = (event) => (document.documentElement.dataset.theme = localStorage.theme = event.target.value);
  const themes = [["auto", t("Same as this device")], ["light", t("Light")], ["dark", t("Dark")]];
  return h(
    ".columns",
    {},
    field(t("Language"), select([["en", "English"], ["zh", "中文"]], language, { onchange: setLanguage })),
    field(t("Theme"), select(themes, localStorage.theme, { onchange: setTheme })),
  );
}

async function invite() {
  const { url } = await api("/api/page/links", {});
  const warning = t("Whoever opens this link controls the hub. It works once, for 15 minutes.");
  dialog(t("Sign in another browser"), [h("p.muted", {}, warning), await qrCode(url), copyable(url)]);
}

function browsers(signal) {
  const list = h(".stack");
  const row = (browser) =>
    h(
      ".row",
      {},
      h(
        ".grow",
        {},
        h("p", {}, browser.label, " ", browser.current && badge(t("This browser"), "good")),
        h("p.small.muted", {}, t("Signed in {when}", { when: dateTime(browser.created) })),
      ),
      button(t("Sign out"), () => remove(`/api/page/browsers/${browser.id}`).then(refresh)),
    );
  const refresh = watch(() => api("/api/page/browsers"), (data) => redraw(list, data.browsers.map(row)), signal);
  return [list, h(".row", {}, button(t("Sign in another browser"), invite, { symbol: "plus" }))];
}

export function settings({ hub, refreshHub, signal }) {
  return h(
    ".view.narrow",
    {},
    heading(t("Settings"), t("Everything else is in {path}", { path: hub.configPath })),
    section(t("Appearance"), appearance()),
    section(t("Model"), modelForm(hub, refreshHub)),
    section(t("Time zone"), timezoneForm(hub, () => refreshHub().then(() => toast(t("Saved"))))),
    section(t("Signed-in browsers"), browsers(signal)),
    h("p.small.muted", {}, `nodehub ${hub.version} · `, h("a", { href: "#/start" }, t("Get started"))),
  );
}
