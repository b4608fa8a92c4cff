import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

export const qrCode = async (text) =>
  h("img.qr", { src: (await api("/api/page/qr", { text })).image, alt: t("qr_code") });
