import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { field, form, select } from "../lib/ui.js";

// Browsers still call these zones by the names that they once had.
const RENAMED = {
  "Africa/Asmera": "Africa/Asmara",
  "America/Buenos_Aires": "America/Argentina/Buenos_Aires",
  "America/Catamarca": "America/Argentina/Catamarca",
  "America/Coral_Harbour": "America/Atikokan",
  "America/Cordoba": "America/Argentina/Cordoba",
  "America/Godthab": "America/Nuuk",
  "America/Indianapolis": "America/Indiana/Indianapolis",
  "America/Jujuy": "America/Argentina/Jujuy",
  "America/Louisville": "America/Kentucky/Louisville",
  "America/Mendoza": "America/Argentina/Mendoza",
  "Asia/Calcutta": "Asia/Kolkata",
  "Asia/Katmandu": "Asia/Kathmandu",
  "Asia/Rangoon": "Asia/Yangon",
  "Asia/Saigon": "Asia/Ho_Chi_Minh",
  "Atlantic/Faeroe": "Atlantic/Faroe",
  "Europe/Kiev": "Europe/Kyiv",
  "Pacific/Enderbury": "Pacific/Kanton",
  "Pacific/Ponape": "Pacific/Pohnpei",
  "Pacific/Truk": "Pacific/Chuuk",
};
const currentName = (zone) => RENAMED[zone] ?? zone;

export function timezoneForm(hub, onSaved) {
  // A server's own zone is often UTC, so this browser's is the better guess.
  const chosen = currentName(hub.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const zones = [...new Set([chosen, "UTC", ...Intl.supportedValuesOf("timeZone").map(currentName)])].sort();
  const zone = select(zones.map((name) => [name, name.replaceAll("_", " ")]), chosen, { name: "timezone" });
  const submit = async (values) => {
    await api("/api/page/timezone", values);
    await onSaved();
  };
  const about = h("p.muted", {}, t("time_zone_hint"));
  return form([about, field(t("time_zone"), zone)], t("confirm"), submit);
}
