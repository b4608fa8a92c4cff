// Which of the hub's canvases fills the screen. view/overlays.js shows it.

import { change } from "../settings.js";
import { NodeError, text } from "./errors.js";

export function present(params) {
  const path = text(params, "url", 2000);
  const url = path.startsWith("/") && new URL(path, location.origin);
  if (url.origin !== location.origin) {
    throw new NodeError("INVALID_PARAMS", "url must be a path on the hub, starting with /.");
  }
  change({ canvasUrl: null }); // The same address is loaded afresh.
  change({ canvasUrl: url.href, black: false });
  return { data: { url: path } };
}

export function hide() {
  change({ canvasUrl: null });
  return { data: {} };
}
