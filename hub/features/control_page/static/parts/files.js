import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { icon } from "../lib/icons.js";
import { dialog } from "../lib/ui.js";

export function picture(src, name) {
  const enlarge = () =>
    dialog(name, [h("img.full", { src, alt: name }), h(".row.end", {}, h("a.button", { href: src, download: name }, t("download")))], { wide: true });
  const gone = () => frame.replaceWith(h("p.small.muted", {}, t("file_gone", { name })));
  const frame = h("button.picture", { type: "button", onclick: enlarge }, h("img", { src, alt: name, onerror: gone }));
  return frame;
}

function attachment({ url, name, mimeType, path }) {
  if (!url) return h("code", {}, path);
  if (/^image\/(jpeg|png|webp|gif)$/.test(mimeType)) return picture(url, name);
  const player = /^(video|audio)\//.exec(mimeType)?.[1];
  if (player) return h(player, { src: url, controls: true, preload: "metadata" });
  return h("a.button", { href: url, download: name }, icon("file"), name);
}

export const attachments = (files) => h(".files.row", {}, files.map(attachment));
