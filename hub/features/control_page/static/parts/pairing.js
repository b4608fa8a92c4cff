import { api, watch } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { button, copyable, field, form } from "../lib/ui.js";
import { qrCode } from "./qr.js";

/** Follows an offer until a device takes it or it runs out. */
function follow(offer, { signal, onPaired, onExpired }) {
  const over = new AbortController();
  signal.addEventListener("abort", () => over.abort());
  const changed = ({ state, node }) => {
    if (state === "waiting") return;
    over.abort();
    if (state === "paired") onPaired(node);
    else onExpired();
  };
  // A hub that restarted may have forgotten the offer.
  const forgotten = (error) => (error.status === 404 ? { state: "expired" } : undefined);
  watch(() => api(`/api/nodes/pair/${offer.id}`).catch(forgotten), changed, over.signal, 1000);
}

const waitingLine = () => h(".row.small.muted", { role: "status" }, h(".spinner"), t("waiting_for_the_device"));
const more = (title, ...content) => h("details", {}, h("summary", {}, title), h(".stack.more", {}, content));

/** A fresh code, as a QR for phones and as a line for computers. */
export function offerCode({ signal, onPaired }) {
  const panel = h(".stack");
  const retry = (text) => fill(panel, h("p", {}, text), h(".row", {}, button(t("new_code"), begin)));
  const begin = async () => {
    const offer = await api("/api/nodes/pair", {});
    const byAddress = offer.directUrl && offer.directUrl !== offer.url;
    fill(
      panel,
      h("p.muted", {}, t("pair_phone_hint")),
      await qrCode(offer.url),
      h("p.code", {}, offer.code),
      h("p.center.small", {}, h("a", { href: offer.url, target: "_blank", rel: "noopener" }, t("pair_this_browser"))),
      byAddress && more(t("link_does_not_open"), h("p.muted", {}, t("scan_ip_address")), await qrCode(offer.directUrl)),
      more(
        t("pair_a_computer_instead"),
        h("p.muted", {}, t("pair_computer_hint")),
        copyable(offer.install),
      ),
      waitingLine(),
    );
    follow(offer, { signal, onPaired, onExpired: () => retry(t("the_code_has_expired")) });
  };
  begin().catch((error) => retry(error.message));
  return panel;
}

/** For a device that shows a code of its own. */
export function enterCode({ signal, onPaired }) {
  const status = h("div");
  const followed = new Set();
  let latest;
  const submit = async ({ code }) => {
    const offer = await api("/api/nodes/pair", { code });
    // An earlier code may still pair its device, but its end says nothing about the latest.
    const onExpired = () => {
      followed.delete(offer.id);
      if (offer.id === latest) fill(status, h("p.error", {}, t("wrong_pairing_code")));
    };
    latest = offer.id;
    if (!followed.has(offer.id)) follow(offer, { signal, onPaired, onExpired });
    followed.add(offer.id);
    fill(status, waitingLine());
  };
  const code = h("input", { name: "code", required: true, autofocus: true, autocomplete: "off", autocapitalize: "characters", placeholder: "XXXX-XXXX-XXXX-XXXX" });
  return h(".stack", {}, form(field(t("pairing_code_label"), code), t("pair"), submit), status);
}
