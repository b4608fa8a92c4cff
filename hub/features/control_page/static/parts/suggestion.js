import { t } from "../lib/i18n.js";
import { button } from "../lib/ui.js";

export const SUGGESTED = "suggested";

/** A request that opens the chat with its words typed in, ready to send. */
export function suggestion(text) {
  const open = () => {
    sessionStorage.draft = text;
    dispatchEvent(new Event(SUGGESTED));
    if (!location.hash.startsWith("#/chat")) location.hash = "#/chat";
  };
  return button(text, open, { style: ".suggestion" });
}

export function firstRequests({ model, cameras: [name] }) {
  const withModel = [
    name && t("Take a photo with {name} and tell me what you see", { name }),
    t("How much disk space is left here?"),
    t("Remind me in 10 minutes to stretch"),
  ];
  const without = [name && `/snap ${name}`, "/run df -h", "/help"];
  return (model ? withModel : without).filter(Boolean).map(suggestion);
}
