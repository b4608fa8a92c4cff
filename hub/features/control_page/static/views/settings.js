import { api, remove, watch } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { dateTime, language, languageNames, relative, t } from "../lib/i18n.js";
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
  const themes = [["auto", t("same_as_this_device")], ["light", t("light")], ["dark", t("dark")]];
  return h(
    ".columns",
    {},
    field(t("language"), select(languageNames, language, { onchange: setLanguage })),
    field(t("theme"), select(themes, localStorage.theme, { onchange: setTheme })),
  );
}

async function invite() {
  const { url } = await api("/api/page/links", {});
  const warning = t("sign_in_link_warning");
  dialog(t("sign_in_another_browser"), [h("p.muted", {}, warning), await qrCode(url), copyable(url)]);
}

const place = ({ address }) => (/^(127\.|::1$)/.test(address) ? t("on_the_hubs_computer") : address);

// The hub notes a use once a minute.
const lastUse = ({ seen, current }) =>
  current || Date.now() / 1000 - seen < 90 ? t("in_use_now") : t("last_used_when", { when: relative(seen) });

function browsers(signal) {
  const list = h(".stack");
  const row = (browser) =>
    h(
      ".row",
      { "data-key": browser.id },
      h(
        ".grow",
        {},
        h("p", {}, browser.label || t("unknown_browser"), " ", browser.current && badge(t("this_browser"), "good")),
        h("p.small.muted", {}, [place(browser), lastUse(browser)].filter(Boolean).join(" · ")),
        h("p.small.muted", {}, t("signed_in_when", { when: dateTime(browser.created) })),
      ),
      button(t("sign_out"), () => remove(`/api/page/browsers/${browser.id}`).then(refresh)),
    );
  const refresh = watch(() => api("/api/page/browsers"), (data) => redraw(list, data.browsers.map(row)), signal);
  return [list, h(".row", {}, button(t("sign_in_another_browser"), invite, { symbol: "plus" }))];
}

/** A form shows what may be saved. This shows what the hub uses, wherever that was changed. */
function inUse(describe, signal) {
  const line = h("p");
  watch(async () => describe(), (text) => (line.textContent = text), signal, 500);
  return line;
}

export function settings({ hub, refreshHub, signal }) {
  const model = () => (hub.model ? t("in_use_value", { value: hub.model }) : t("no_model_in_use"));
  const zone = () => (hub.timezone ? t("in_use_value", { value: hub.timezone }) : t("zone_not_set", { value: hub.timezoneInUse }));
  return h(
    ".view.narrow",
    {},
    heading(t("settings"), t("other_settings", { path: hub.configPath })),
    section(t("appearance"), appearance()),
    section(t("model"), inUse(model, signal), modelForm(hub, refreshHub, signal)),
    section(t("time_zone"), inUse(zone, signal), timezoneForm(hub, () => refreshHub().then(() => toast(t("saved"))))),
    section(t("signed_in_browsers"), browsers(signal)),
    h("p.small.muted", {}, `nodehub ${hub.version} · `, h("a", { href: "#/start" }, t("get_started"))),
  );
}
