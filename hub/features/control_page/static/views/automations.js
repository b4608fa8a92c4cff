import { api, callTool, pause, watch } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { dateTime, relative, t } from "../lib/i18n.js";
import { icon } from "../lib/icons.js";
import { badge, button, confirmThen, dialog, empty, field, form, heading, iconButton, table, toast } from "../lib/ui.js";
import { suggestion } from "../parts/suggestion.js";

const KINDS = [
  { kind: "job", tool: "cron", symbol: "clock", title: t("scheduled_jobs") },
  { kind: "rule", tool: "rule", symbol: "bolt", title: t("rules") },
  { kind: "hook", tool: "webhook", symbol: "hook", title: t("webhooks") },
];
const STATES = {
  running: [t("running"), "warn"],
  waiting: [t("waiting_for_approval"), "warn"],
  ok: [t("done"), "good"],
  failed: [t("failed"), "bad"],
  stopped: [t("stopped")],
  interrupted: [t("outcome_unknown"), "warn"],
  missed: [t("missed"), "warn"],
  skipped: [t("skipped")],
  queued: [t("queued")],
  delivered: [t("delivered"), "good"],
};
const state = (name) => name && badge(...(STATES[name] ?? [name]));

const DOUBLE_CLICK_MS = 700;
// By id, since a quick run has the list redrawn, and its button replaced, between two clicks.
const starting = new Set();

async function once(item, action) {
  if (starting.has(item.id)) return;
  starting.add(item.id);
  try {
    await action();
  } finally {
    pause(DOUBLE_CLICK_MS).then(() => starting.delete(item.id));
  }
}

async function run(tool, item, event, refresh) {
  const named = (error) => Promise.reject(new Error(`${item.name}: ${error.message}`));
  const { details } = await callTool(tool, { action: "run", id: item.id, event }).catch(named).finally(refresh);
  const said = { done: t("ran_name", item), running: t("started_name", item) };
  return said[details.run.state] ?? t("stopped_name", item);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A hook is asked for its payload, and a rule for its whole event. */
async function runWithEvent(tool, item, refresh) {
  const { lastEvent } = await api(`/api/automations/${item.id}`);
  const isHook = item.kind === "hook";
  const last = isHook ? lastEvent?.payload : lastEvent;
  const input = h("textarea", { name: "text", rows: 6, required: true, spellcheck: "false" }, lastEvent && JSON.stringify(last, null, 2));
  const submit = ({ text }) =>
    once(item, async () => {
      const given = parsed(text);
      if (!isHook && given?.constructor !== Object) throw new Error(t("event_not_json"));
      const event = isHook ? { path: item.name, headers: {}, query: {}, ...lastEvent, payload: given } : given;
      const said = await run(tool, item, event, refresh);
      box.close();
      toast(said);
    });
  const about = h("p.muted", {}, lastEvent ? t("event_is_last") : t("event_needed"));
  const box = dialog(item.name, form([about, field(isHook ? t("payload") : t("event_json"), input)], t("run_now"), submit));
}

async function showHistory(item) {
  const { runs } = await api(`/api/automations/${item.id}`);
  const rows = runs.map((run) => [dateTime(run.started), state(run.status), state(run.delivery), run.summary]);
  const content = runs.length
    ? table([t("time"), t("result"), t("delivery"), t("details")], rows)
    : h("p.muted", {}, t("not_run_yet"));
  dialog(item.name, content, { wide: true });
}

function entry({ tool, symbol }, item, refresh, canChange) {
  const change = async (action) => {
    await callTool(tool, { action, id: item.id }).finally(refresh);
  };
  const runNow = () =>
    item.needsEvent ? runWithEvent(tool, item, refresh) : once(item, async () => toast(await run(tool, item, undefined, refresh)));
  const { lastRun } = item;
  const toggle = item.enabled
    ? iconButton("pause", t("pause"), () => change("pause"))
    : iconButton("play", t("resume"), () => change("resume"));
  const remove = () =>
    confirmThen(t("remove_name", item), t("remove_automation_warning"), t("remove"), () => change("remove"));
  const next = item.enabled && item.nextRun;
  return h(
    ".item.row",
    { role: "group", "aria-label": item.name, "data-key": item.id },
    h(
      ".grow.row.fixed",
      {},
      h(item.enabled ? ".tile" : ".tile.off", {}, icon(symbol)),
      h(
        ".grow.stack.tight",
        {},
        h(".row", {}, h("h3", {}, item.name), !item.enabled && badge(item.finished ? t("finished") : t("paused")), item.source === "config" && badge(t("from_config"))),
        h("p", {}, `${item.when} → ${item.does}`),
        h(
          ".row.facts.small.muted",
          {},
          next && h("span", { title: dateTime(next) }, t("next_run_when", { when: relative(next) })),
          lastRun && h("span", {}, t("last_run_when", { when: relative(lastRun.started) }), " ", state(lastRun.status)),
        ),
        ["failed", "unknown"].includes(lastRun?.state) && h("p.small.error", {}, lastRun.summary),
      ),
    ),
    canChange && Object.assign(button(t("run_now"), runNow), { disabled: lastRun?.state === "running" }),
    button(t("history"), () => showHistory(item)),
    canChange && !item.finished && toggle,
    canChange && item.source !== "config" && iconButton("trash", t("remove"), remove),
  );
}

export function automations({ signal }) {
  const body = h(".stack");
  const draw = ({ items, denied }) => {
    const sections = KINDS.map((kind) => {
      const own = items.filter((item) => item.kind === kind.kind);
      const why = denied[kind.tool];
      return (
        own.length > 0 && [
          h("h2", {}, kind.title),
          why && h("p.muted", {}, t("automation_tool_denied", { tool: kind.tool, why })),
          h(".card.flush", {}, own.map((item) => entry(kind, item, refresh, !why))),
        ]
      );
    });
    const none = empty(
      "bolt",
      t("no_automations_yet"),
      t("no_automations_hint"),
      suggestion(t("example_briefing")),
    );
    redraw(body, sections.some(Boolean) ? sections : none);
  };
  const refresh = watch(() => api("/api/automations"), draw, signal);
  return h(".view", {}, heading(t("automations"), t("automations_lead")), body);
}
