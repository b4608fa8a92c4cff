// The hub parses Markdown into a tree (hub/features/control_page/markdown.py); this draws the tree.
import { api, pause } from "./api.js";
import { fill, h } from "./dom.js";
import { copyable } from "./ui.js";

const TAGS = new Set(
  "p br hr em strong s code blockquote ul ol li thead tbody tr th td h1 h2 h3 h4 h5 h6".split(" "),
);
const BATCH = 10;
const PAUSE_MS = 60;

function draw(node) {
  if (typeof node === "string") return node;
  const children = (node.children ?? []).map(draw);
  if (node.tag === "pre") return copyable(children.join(""));
  if (node.tag === "table") return h(".scroll", {}, h("table", {}, children));
  if (node.tag === "a") {
    return h("a", { href: node.href, title: node.href, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  const element = h(TAGS.has(node.tag) ? node.tag : "span", { start: node.start }, children);
  if (node.align) element.style.textAlign = node.align;
  return element;
}

const waiting = new Map();
let working = false;

async function drain() {
  working = true;
  await null; // Lets a whole transcript queue up first.
  while (waiting.size) {
    const batch = [...waiting].slice(-BATCH);
    for (const [element] of batch) waiting.delete(element);
    try {
      const { trees } = await api("/api/page/markdown", { texts: batch.map(([, text]) => text) });
      batch.forEach(([element], index) => fill(element, trees[index].map(draw)).classList.remove("plain"));
    } catch {
      for (const [element, text] of batch) fill(element, text).classList.add("plain");
    }
    await pause(PAUSE_MS);
  }
  working = false;
}

/** Shows `text` in `element`. While a reply streams, only its newest state is parsed. */
export function showMarkdown(element, text) {
  if (!element.hasChildNodes()) fill(element, text).classList.add("plain");
  waiting.set(element, text);
  if (!working) drain();
  return element;
}
