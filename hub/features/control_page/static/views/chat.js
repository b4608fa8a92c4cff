import { api, listen, watch } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { relative, t } from "../lib/i18n.js";
import { button, dialog, iconButton } from "../lib/ui.js";
import { canvasPanel } from "../parts/canvas-panel.js";
import { composer, randomId } from "../parts/composer.js";
import { Feed } from "../parts/feed.js";
import { firstRequests } from "../parts/suggestion.js";
import { timeline } from "../parts/timeline.js";

const PAGE = 100;
const addressOf = (session) => `#/chat/${encodeURIComponent(session)}`;
const choice = (session, title, about) =>
  h("a.button.choice", { href: addressOf(session), onclick: (event) => event.target.closest("dialog").close() }, h("span", {}, title), h("span.small.muted", {}, about));

async function pastChats(hub) {
  const main = `agent:${hub.defaultAgent}:main`;
  const list = h(".stack", {}, choice(main, t("main_chat"), t("main_chat_hint")));
  let offset = 0;
  const more = button(t("show_more"), async () => load());
  const load = async () => {
    const { sessions } = await api(`/api/sessions?limit=${PAGE}&offset=${offset}`);
    offset += PAGE;
    more.hidden = sessions.length < PAGE;
    for (const { key, title, agent, channel, updated } of sessions) {
      const about = [relative(updated), channel !== "local" && channel, hub.agents.length > 1 && agent];
      if (key !== main) list.append(choice(key, title || key, about.filter(Boolean).join(" · ")));
    }
  };
  await load();
  dialog(t("past_chats"), [list, more]);
}

function newChat({ agents }) {
  const fresh = (agent) => `agent:${agent.id}:web-${randomId()}`;
  if (agents.length === 1) location.hash = addressOf(fresh(agents[0]));
  else dialog(t("new_chat"), agents.map((agent) => choice(fresh(agent), agent.name, agent.model)));
}

const welcome = (hub) =>
  h(
    ".welcome",
    { hidden: true },
    h("img", { src: "/page/icon.svg", alt: "" }),
    h("h2", {}, t("greeting")),
    !hub.model && h("p", {}, h("a", { href: "#/start" }, t("choose_a_model")), " · ", t("commands_without_model")),
    h(".row", {}, firstRequests(hub)),
  );

export function chat({ hub, part, signal }) {
  const session = part || "main";
  const query = new URLSearchParams({ session });
  const entries = new Map();
  const sent = [];
  let complete = false;

  const fetchEntries = async (offset) => {
    const { messages } = await api(`/api/transcript?${query}&limit=${PAGE}&offset=${offset}`);
    if (messages.length < PAGE) complete = true;
    for (const entry of messages) entries.set(entry.id, entry);
  };
  const load = async () => {
    const replaces = feed.completeDrafts;
    // In this order, a reply is never shown without the calls that led to it.
    const state = await api(`/api/page/chat?${query}`);
    await fetchEntries(0);
    return { ...state, replaces, count: [entries.size, sent.length] };
  };
  const draw = (state) => {
    const ordered = [...entries.values()].sort((a, b) => a.id - b.id);
    const since = complete ? 0 : ordered[0].at;
    const messages = state.messages.filter(({ at }) => at >= since);
    const items = timeline({ ...state, messages, entries: ordered, sent });
    feed.show(items, state);
    greeting.hidden = items.length > 0;
    earlier.hidden = complete;
    title.textContent = state.main ? t("main_chat") : state.title || t("new_chat");
    writer.setBusy(state.busy || state.waiting.length > 0);
    writer.element.hidden = state.channel !== "local";
    elsewhere.hidden = !writer.element.hidden;
    elsewhere.textContent = t("reply_on_channel", state);
  };
  const onSend = async ({ text, files, key }) => {
    const { turn } = await api("/api/chat", { session, text, key, files });
    if (!sent.some((said) => said.turn === turn)) sent.push({ turn, text, files });
    feed.toEnd();
    refresh();
  };
  const onEvent = (event) => {
    if (event.type === "text") return feed.stream(event.turn, event.text);
    if (event.type === "progress") return feed.progress(event);
    if (event.type !== "message") feed.progress();
    if (event.type === "ready") feed.completeDraft();
    else if (event.turn) feed.completeDraft(event.turn);
    if (event.type === "tool_finished" && event.tool === "canvas") canvas.update(event.status === "done");
    refresh();
  };

  const title = h("h1.grow", {}, t("chat"));
  const greeting = welcome(hub);
  const elsewhere = h("p.composer.center.muted", { hidden: true });
  const earlier = h(".center.more", { hidden: true }, button(t("show_earlier"), () => fetchEntries(entries.size).then(refresh)));
  const feed = new Feed({ above: [greeting, earlier], onAnswered: () => refresh() });
  const askSight = () => api(`/api/page/sight?${query}`);
  const writer = composer({ onSend, onStop: () => api("/api/chat", { session, text: "/stop" }), askSight, signal });
  const canvas = canvasPanel();
  const refresh = watch(load, draw, signal, 10_000);
  listen(`/api/chat/events?${query}`, onEvent, signal);
  canvas.update(false);

  const actions = [canvas.opener, iconButton("clock", t("past_chats"), () => pastChats(hub)), iconButton("plus", t("new_chat"), () => newChat(hub))];
  const talk = h(".talk", {}, h("header.row", {}, title, actions), feed.element, writer.element, elsewhere);
  return h(".chat", {}, talk, canvas.element);
}
