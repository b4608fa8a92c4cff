import { api, watch } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { day, dollars, number, t } from "../lib/i18n.js";
import { table } from "../lib/ui.js";

const DAYS = 30;
const sum = (rows, ...names) => rows.reduce((total, row) => names.reduce((more, name) => more + row[name], total), 0);
const tokens = (rows) => sum(rows, "input", "output");
// The hub counts nothing for a model whose price it does not know, though its provider may charge.
const isUnpriced = (rows) => tokens(rows) > 0 && sum(rows, "cost") === 0;
const cost = (rows) => (isUnpriced(rows) ? t("no_price") : dollars(sum(rows, "cost")));

function figure(title, rows) {
  const about = t("usage_totals", { tokens: number(tokens(rows)), requests: number(sum(rows, "requests")) });
  return h(".card", {}, h("p.small.muted", {}, title), h("p.figure", {}, dollars(sum(rows, "cost"))), h("p.small.muted", {}, about));
}

function chart(rows, today) {
  const dates = Array.from({ length: DAYS }, (_, index) =>
    new Date(Date.parse(today) - (DAYS - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  );
  const totals = dates.map((date) => tokens(rows.filter((row) => row.day === date)));
  const most = Math.max(...totals);
  const bar = (total, index) => {
    const label = `${day(dates[index])}: ${number(total)}`;
    const element = h("div", { role: "img", title: label });
    element.style.height = total ? `max(2px, ${(100 * total) / most}%)` : 0;
    return element;
  };
  return h(
    ".card.stack",
    {},
    h(".row", {}, h("h2.grow", {}, t("tokens_a_day")), h("span.small.muted", {}, t("at_most_count", { count: number(most) }))),
    h(".chart", {}, totals.map(bar)),
    h(".row.small.muted", {}, h("span.grow", {}, day(dates[0])), day(today)),
  );
}

export function usage({ hub, signal }) {
  const body = h(".stack");
  const draw = ({ today, days }) => {
    const row = (model) => {
      const rows = days.filter((entry) => entry.model === model);
      return [h("code", {}, model), number(tokens(rows)), cost(rows)];
    };
    const models = [...new Set(days.map(({ model }) => model))];
    const unpriced = [...new Set(days.filter((entry) => isUnpriced([entry])).map(({ model }) => model))];
    redraw(
      body,
      h(".columns", {}, figure(t("today"), [today]), figure(t("last_30_days"), days)),
      unpriced.length > 0 && h("p.small.muted", {}, t("costs_leave_out", { models: unpriced.join(", ") })),
      chart(days, hub.today),
      models.length > 0 && table([t("model"), t("tokens"), t("cost")], models.map(row), { narrow: true }),
    );
  };
  watch(() => api(`/api/usage?days=${DAYS}`), draw, signal, 10_000);
  return body;
}
