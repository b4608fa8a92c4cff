import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { iconButton, select } from "../lib/ui.js";

/** The agent's canvases beside the chat. Each runs in a frame with no access to this page. */
export function canvasPanel() {
  let canvases = [];
  const element = h("aside.canvas", { hidden: true, "aria-label": t("canvas") });
  const close = () => {
    fill(element).hidden = true;
    opener.focus();
  };
  const show = (url) => {
    const titles = canvases.map((canvas) => [canvas.url, canvas.title || canvas.name]);
    const choice = select(titles, url, { "aria-label": t("canvas"), onchange: (event) => show(event.target.value) });
    const own = h("a.button", { href: url, target: "_blank", rel: "noopener" }, t("open"));
    const frame = h("iframe", { src: url, sandbox: "allow-scripts allow-forms allow-popups allow-popups-to-escape-sandbox", title: t("canvas") });
    fill(element, h("header.row", {}, choice, own, iconButton("close", t("close"), close)), frame).hidden = false;
  };
  const opener = iconButton("canvas", t("canvas"), () => (element.hidden ? show(canvases[0].url) : close()));
  opener.hidden = true;
  return {
    element,
    opener,
    /** With `reveal`, opens the newest canvas. */
    async update(reveal) {
      const found = await api("/api/canvases").catch(() => ({ canvases }));
      canvases = found.canvases.filter(({ visible }) => visible).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
      opener.hidden = !canvases.length;
      if (!canvases.length) fill(element).hidden = true;
      else if (reveal && element.querySelector("iframe")?.getAttribute("src") !== canvases[0].url) show(canvases[0].url);
    },
  };
}
