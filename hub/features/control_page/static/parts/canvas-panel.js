import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";
import { iconButton } from "../lib/ui.js";

const RETRY_MS = 2000;
const SANDBOX = "allow-scripts allow-forms allow-popups allow-popups-to-escape-sandbox";

/** The agent's canvases beside the chat. Each runs in a frame with no access to this page. */
export function canvasPanel(signal) {
  let canvases = [];
  let frame, shown, retry, presented;
  const close = () => {
    show();
    opener.focus();
  };
  const choice = h("select", { "aria-label": t("canvas"), onchange: () => show(choice.value) });
  const own = h("a.button", { target: "_blank", rel: "noopener" }, t("open"));
  const loading = h("p.center.muted", { role: "status" }, t("loading_the_canvas"));
  const header = h("header.row", {}, choice, own, iconButton("close", t("close"), close));
  const element = h("aside.canvas", { hidden: true, "aria-label": t("canvas") }, header, loading);

  const show = (url) => {
    clearTimeout(retry);
    frame?.remove();
    shown = url;
    element.hidden = !url;
    if (!url) return;
    own.href = choice.value = url;
    loading.hidden = false;
    // A browser does not tell whether a frame failed, so the viewer says that it has started.
    const onload = () => (retry = setTimeout(() => !loading.hidden && element.isConnected && show(url), RETRY_MS));
    frame = h("iframe", { src: url, name: language, sandbox: SANDBOX, title: t("canvas"), onload });
    element.append(frame);
  };
  const onMessage = ({ source, data }) => {
    if (source === frame?.contentWindow && data === "nodehub-canvas-started") loading.hidden = true;
  };
  addEventListener("message", onMessage, { signal });

  const list = () => {
    const titles = canvases.map(({ url, title, name }) => [url, title || name]);
    // Redrawing would close the list while someone is choosing from it.
    if (String(titles) === String([...choice.options].map(({ value, textContent }) => [value, textContent]))) return;
    fill(choice, titles.map(([value, title]) => h("option", { value, selected: value === shown }, title)));
  };
  const opener = iconButton("canvas", t("canvas"), () => (element.hidden ? show(canvases[0].url) : close()));
  opener.hidden = true;
  return {
    element,
    opener,
    /** With `reveal`, opens the newest canvas, if it was presented since one was last revealed. */
    async update(reveal) {
      const found = await api("/api/canvases").catch(() => undefined);
      if (!found) return;
      const [newest] = found.canvases;
      const latest = newest ? newest.url + newest.updatedAt : "";
      canvases = found.canvases.filter(({ visible }) => visible);
      opener.hidden = !canvases.length;
      list();
      if (reveal && newest?.visible && latest !== presented && shown !== newest.url) show(newest.url);
      else if (!canvases.some(({ url }) => url === shown)) show();
      if (reveal || presented === undefined) presented = latest;
    },
  };
}
