import { request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { icon } from "../lib/icons.js";
import { button, dialog } from "../lib/ui.js";

export function picture(src, name) {
  const enlarge = () =>
    dialog(name, [h("img.full", { src, alt: name }), h(".row.end", {}, h("a.button", { href: src, download: name }, t("download")))], { wide: true });
  // A browser does not tell a picture that is gone from one that is damaged or did not arrive.
  const explain = async () => {
    const isGone = src.startsWith("/") && (await request(src, { method: "HEAD" }).catch((error) => error)).status === 404;
    const retry = () => note.replaceWith(picture(src, name));
    const note = h(".row.small.muted", {}, isGone ? t("file_gone", { name }) : [t("picture_not_shown", { name }), button(t("try_again"), retry)]);
    frame.replaceWith(note);
  };
  const frame = h("button.picture", { type: "button", onclick: enlarge }, h("img", { src, alt: name, onerror: explain }));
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
