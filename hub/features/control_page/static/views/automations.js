import { callTool, watch } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { dateTime, relative, t } from "../lib/i18n.js";
import { icon } from "../lib/icons.js";
import { badge, button, confirmThen, dialog, empty, heading, iconButton, table, toast } from "../lib/ui.js";
import { suggestion } from "../parts/suggestion.js";

const KINDS = [
  { tool: "cron", symbol: "clock", title: t("scheduled_jobs") },
  { tool: "rule", symbol: "bolt", title: t("rules") },
  { tool: "webhook", symbol: "hook", title: t("webhooks") },
];
const STATES = {
  running: [t("running"), "warn"],
  waiting: [t("waiting_for_approval"), "warn"],
  ok: [t("done"), "good"],
  failed: [t("failed"), "bad"],
  interrupted: [t("interrupted"), "bad"],
  missed: [t("missed"), "warn"],
  skipped: [t("skipped")],
  queued: [t("queued")],
  delivered: [t("delivered"), "good"],
};
const state = (name) => name && badge(...(STATES[name] ?? [name]));

async function showHistory(tool, item) {
  const { runs } = (await callTool(tool, { action: "history", id: item.id })).details;
  const rows = runs.map((run) => [dateTime(run.started), state(run.status), state(run.delivery), run.summary]);
  const content = runs.length
    ? table([t("time"), t("result"), t("delivery"), t("details")], rows)
    : h("p.muted", {}, t("not_run_yet"));
  dialog(item.name, content, { wide: true });
}

function entry({ tool, symbol }, item, refresh) {
  const change = async (action) => {
    await callTool(tool, { action, id: item.id });
    await refresh();
  };
  const runNow = async () => {
    await change("run");
    toast(t("started_name", item));
  };
  const remove = () =>
    confirmThen(t("remove_name", item), t("remove_automation_warning"), t("remove"), () => change("remove"));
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
        h(".row", {}, h("h3", {}, item.name), !item.enabled && badge(t("paused")), item.source === "config" && badge(t("from_config"))),
        h("p", {}, `${item.when} → ${item.does}`),
        h(
          ".row.facts.small.muted",
          {},
          next && h("span", { title: dateTime(next) }, t("next_run_when", { when: relative(next) })),
          item.lastRun && h("span", {}, t("last_run_when", { when: relative(item.lastRun.started) }), " ", state(item.lastRun.status)),
        ),
      ),
    ),
    button(t("run_now"), runNow),
    button(t("history"), () => showHistory(tool, item)),
    item.enabled
      ? iconButton("pause", t("pause"), () => change("pause"))
      : iconButton("play", t("resume"), () => change("resume")),
    item.source !== "config" && iconButton("trash", t("remove"), remove),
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
      t("no_automations_yet"),
      t("no_automations_hint"),
      suggestion(t("example_briefing")),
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
  return h(".view", {}, heading(t("automations"), t("automations_lead")), body);
}
