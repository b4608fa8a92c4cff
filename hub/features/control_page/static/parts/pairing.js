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

const waitingLine = () => h(".row.small.muted", { role: "status" }, h(".spinner"), t("Waiting for the device…"));
const more = (title, ...content) => h("details", {}, h("summary", {}, title), h(".stack.more", {}, content));

/** A fresh code, as a QR for phones and as a line for computers. */
export function offerCode({ signal, onPaired }) {
  const panel = h(".stack");
  const retry = (text) => fill(panel, h("p", {}, text), h(".row", {}, button(t("New code"), begin)));
  const begin = async () => {
    const offer = await api("/api/nodes/pair", {});
    const byAddress = offer.directUrl && offer.directUrl !== offer.url;
    fill(
      panel,
      h("p.muted", {}, t("Scan this with a phone's camera. No app is needed. The code works once, for 10 minutes.")),
      await qrCode(offer.url),
      h("p.code", {}, offer.code),
      h("p.center.small", {}, h("a", { href: offer.url, target: "_blank", rel: "noopener" }, t("Use this browser as the device"))),
      byAddress && more(t("The phone cannot open the link"), h("p.muted", {}, t("Join the hub's Wi-Fi and scan this one, which uses its IP address.")), await qrCode(offer.directUrl)),
      more(
        t("Pair a computer instead"),
        h("p.muted", {}, t("Paste this into its terminal (on Windows, Command Prompt). It needs only uv.")),
        copyable(offer.install),
      ),
      waitingLine(),
    );
    follow(offer, { signal, onPaired, onExpired: () => retry(t("The code has expired.")) });
  };
  begin().catch((error) => retry(error.message));
  return panel;
}

/** For a device that shows a code of its own. */
export function enterCode({ signal, onPaired }) {
  const status = h("div");
  const onExpired = () => fill(status, h("p.error", {}, t("No device showed that code. Check it and try again.")));
  const submit = async ({ code }) => {
    follow(await api("/api/nodes/pair", { code }), { signal, onPaired, onExpired });
    fill(status, waitingLine());
  };
  const code = h("input", { name: "code", required: true, autofocus: true, autocomplete: "off", autocapitalize: "characters", placeholder: "XXXX-XXXX-XXXX-XXXX" });
  return h(".stack", {}, form(field(t("The code that the device shows"), code), t("Pair"), submit), status);
}
