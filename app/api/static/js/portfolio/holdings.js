// What a portfolio holds, and each holding's share of its risk.
import { el } from "../dom.js";
import { MISSING, day, fixed, percent, plural, significant } from "../format.js";
import { tickerLink } from "../route.js";
import { change, figures, reasons } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { numberColumn, table, textColumn } from "../ui/table.js";
import { money, withCurrency } from "./saved.js";

const isCash = ({ ticker }) => ticker.endsWith(" cash");

const quantity = (size) =>
  Math.abs(size) < 1 ? significant(size) : fixed(size, Number.isInteger(size) ? 0 : 2);

function shareBar(share, largest) {
  if (share == null) return MISSING;
  const bar = el(`span.${share < 0 ? "up" : "notable"}`, { "aria-hidden": "true" });
  bar.style.width = `${(100 * Math.abs(share)) / largest}%`;
  return el("div.share", el("span", `${fixed(100 * share, 0)}%`), el("div", bar));
}

function holdingsTable(rows, { currency, value }) {
  const largest = Math.max(...rows.map((row) => Math.abs(row.risk_share ?? 0))) || 1;
  const name = (row) =>
    isCash(row) || row.value === null
      ? row.ticker
      : el("a", { href: tickerLink(row.ticker) }, row.ticker);
  const columns = [
    textColumn("Holding", name),
    textColumn("Share of the risk", (row) => shareBar(row.risk_share, largest)),
    numberColumn("Weight", (row) => percent(row.weight, 1)),
    numberColumn(`Value, ${currency}`, (row) => money(row.value, value)),
    numberColumn("Quantity", (row) => quantity(row.quantity)),
    numberColumn("Own VaR", (row) => money(row.var95_alone, value)),
  ];
  return table("Holdings", columns, rows);
}

/** The valued holdings, the riskiest first; then the cash that is left; then the unpriced. */
function rowsOf(saved, risk) {
  if (!risk.evidence) return saved.holdings;
  const moving = [...risk.holdings].sort((a, b) => b.risk_share - a.risk_share);
  const cash = moving.reduce((left, row) => left - row.value, risk.value);
  const hasWeights = risk.value > 0 && moving.every((row) => row.weight !== null);
  const weight = hasWeights ? cash / risk.value : null;
  return [
    ...moving,
    ...(Math.abs(cash) >= 0.005 ? [{ ticker: `${risk.currency} cash`, value: cash, weight }] : []),
    ...saved.holdings.filter((row) => row.value === null),
  ];
}

function leftOut({ excluded, currency }) {
  const entry = ({ ticker, reason, value, share }) => {
    const part = share === null ? "" : `, or ${percent(share, 1)} of the whole`;
    return [ticker, value === null ? reason : `${withCurrency(value, currency)}${part}. ${reason}`];
  };
  return reasons(`${plural(excluded.length, "holding")} not covered`, excluded.map(entry), true);
}

function worth({ value, currency, as_of, stale, change: gain }) {
  const when = as_of ? `On ${day(as_of)}${stale ? ", which is out of date" : ""}` : "In cash";
  return figures(
    ["Value", withCurrency(value, currency), when],
    gain !== null && [
      "On the last day",
      value > gain ? change(gain / (value - gain)) : MISSING,
      withCurrency(gain, currency),
    ],
  );
}

export function holdingsPanel(route, question, tools) {
  async function load(read) {
    const [saved, risk] = await Promise.all([read(question.path()), question.ask()]);
    const rows = rowsOf(saved, risk);
    return [
      worth(saved),
      risk.before_trades && el("p.note", `As it would be after: ${question.trades.value}`),
      rows.length > 0 && holdingsTable(rows, saved),
      leftOut(saved),
    ];
  }
  const about =
    "A share of the risk above the weight marks a cause, and one below zero a hedge. " +
    "Own VaR is the loss that a holding alone passes one time in 20.";
  return panel(route, { title: "Holdings", about, follows: question.controls, tools, load });
}
