// Which of the hub's canvases fills the screen. view/canvas-frame.js shows it.

import { change } from "../settings.js";
import { NodeError, text } from "./errors.js";

export function present(params) {
  const path = text(params, "url", 2000);
  const url = path.startsWith("/") && new URL(path, location.origin);
  if (url.origin !== location.origin) {
    throw new NodeError("INVALID_PARAMS", "url must be a path on the hub, starting with /.");
  }
  // A canvas follows its changes by itself, and holds what was typed. Any other page is loaded afresh.
  if (!url.pathname.startsWith("/canvas/")) change({ canvasUrl: null });
  change({ canvasUrl: url.href, black: false });
  return { data: { url: path } };
}

export function hide() {
  change({ canvasUrl: null });
  return { data: {} };
}
