import { callTool, watch } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { dateTime, relative, t } from "../lib/i18n.js";
import { icon } from "../lib/icons.js";
import { badge, button, confirmThen, dialog, empty, heading, iconButton, table, toast } from "../lib/ui.js";
import { suggestion } from "../parts/suggestion.js";

const KINDS = [
  { tool: "cron", symbol: "clock", title: t("Scheduled jobs") },
  { tool: "rule", symbol: "bolt", title: t("Rules") },
  { tool: "webhook", symbol: "hook", title: t("Webhooks") },
];
const STATES = {
  running: [t("Running"), "warn"],
  waiting: [t("Waiting for approval"), "warn"],
  ok: [t("Done"), "good"],
  failed: [t("Failed"), "bad"],
  interrupted: [t("Interrupted"), "bad"],
  missed: [t("Missed"), "warn"],
  skipped: [t("Skipped")],
  queued: [t("Queued")],
  delivered: [t("Delivered"), "good"],
};
const state = (name) => name && badge(...(STATES[name] ?? [name]));

async function showHistory(tool, item) {
  const { runs } = (await callTool(tool, { action: "history", id: item.id })).details;
  const rows = runs.map((run) => [dateTime(run.started), state(run.status), state(run.delivery), run.summary]);
  const content = runs.length
    ? table([t("Time"), t("Result"), t("Delivery"), t("Details")], rows)
    : h("p.muted", {}, t("It has not run yet."));
  dialog(item.name, content, { wide: true });
}

function entry({ tool, symbol }, item, refresh) {
  const change = async (action) => {
    await callTool(tool, { action, id: item.id });
    await refresh();
  };
  const runNow = async () => {
    await change("run");
    toast(t("Started {name}", item));
  };
  const remove = () =>
    confirmThen(t("Remove {name}?", item), t("It will not run again."), t("Remove"), () => change("remove"));
  const next = item.enabled && item.nextRun;
  return h(
    ".item.row",
    { role: "group", "aria-label": item.name },
    h(
      ".grow.row.fixed",
      {},
      h(item.enabled ? ".tile" : ".tile.off", {}, icon(symbol)),
      h(
        ".grow.stack.tight",
        {},
        h(".row", {}, h("h3", {}, item.name), !item.enabled && badge(t("Paused")), item.source === "config" && badge(t("From config"))),
        h("p", {}, `${item.when} → ${item.does}`),
        h(
          ".row.facts.small.muted",
          {},
          next && h("span", { title: dateTime(next) }, t("Next run {when}", { when: relative(next) })),
          item.lastRun && h("span", {}, t("Last run {when}", { when: relative(item.lastRun.started) }), " ", state(item.lastRun.status)),
        ),
      ),
    ),
    button(t("Run now"), runNow),
    button(t("History"), () => showHistory(tool, item)),
    item.enabled
      ? iconButton("pause", t("Pause"), () => change("pause"))
      : iconButton("play", t("Resume"), () => change("resume")),
    item.source !== "config" && iconButton("trash", t("Remove"), remove),
  );
}

function msUntilChange(item) {
  if (item.lastRun?.status === "running") return 2000;
  return item.enabled && item.nextRun ? Math.max(2000, new Date(item.nextRun) - Date.now() + 1000) : Infinity;
}

export function automations({ signal }) {
  const body = h(".stack");
  const draw = (lists) => {
    const sections = KINDS.map((kind, index) => {
      const { items, problem } = lists[index];
      const list = h(".card.flush", {}, items.map((item) => entry(kind, item, refresh)));
      return (problem || items.length > 0) && [h("h2", {}, kind.title), problem ? h("p.muted", {}, problem) : list];
    });
    const none = empty(
      "bolt",
      t("No automations yet"),
      t("Say what should happen and when. The agent sets it up, and it appears here."),
      suggestion(t("Every weekday at 8, send me a short briefing")),
    );
    redraw(body, sections.some(Boolean) ? sections : none);
  };
  // Each look is an audited tool call, so the next one waits until something is due to change.
  let timer;
  const loadAll = async () => {
    const lists = await Promise.all(KINDS.map(load));
    const waits = lists.flatMap(({ items }) => items).map(msUntilChange);
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || document.hidden || refresh(), Math.min(300_000, ...waits));
    return lists;
  };
  const load = ({ tool }) =>
    callTool(tool, { action: "list" }).then(
      ({ details }) => ({ items: details.items }),
      (error) => ({ items: [], problem: error.message }),
    );
  const refresh = watch(loadAll, draw, signal, null);
  return h(".view", {}, heading(t("Automations"), t("What the hub does by itself, and how it went.")), body);
}
