import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { field, form, select } from "../lib/ui.js";

export function timezoneForm(hub, onSaved) {
  // A server's own zone is often UTC, so this browser's is the better guess.
  const chosen = hub.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([chosen, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const zone = select(zones.map((name) => [name, name.replaceAll("_", " ")]), chosen, { name: "timezone" });
  const submit = async (values) => {
    await api("/api/page/timezone", values);
    await onSaved();
  };
  const about = h("p.muted", {}, t("time_zone_hint"));
  return form([about, field(t("time_zone"), zone)], t("confirm"), submit);
}
