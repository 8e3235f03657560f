// What a portfolio could lose, as it is or after trades.
import { get } from "../api.js";
import { chart } from "../charts/chart.js";
import { fan } from "../charts/fan.js";
import { dateAxis, horizontalRule, priceAxis } from "../charts/traces.js";
import { el } from "../dom.js";
import { day, percent, plural } from "../format.js";
import { isRefusal } from "../ticker/question.js";
import { figures, reasons } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { explained } from "../ui/remedies.js";
import { oneOf, text } from "../ui/settings.js";
import { loading } from "../ui/states.js";
import { csvLinks } from "../ui/table.js";
import { money, portfolioPath, withCurrency } from "./saved.js";

const HORIZONS = ["1", "5", "10", "20", "60", "250"].map((days) => [days, days]);

/** The controls that the portfolio's panels follow, and the one call that several of them show. */
export class RiskQuestion {
  #asked;

  constructor(route, name) {
    this.path = (rest) => portfolioPath(name, rest);
    this.days = oneOf(route, "days", "Trading days ahead", HORIZONS, "10");
    this.trades = text(route, "trades", "What if I traded", "sell 10 AAPL, buy $500 KO");
    this.controls = [this.days, this.trades];
  }

  get params() {
    return { days: this.days.value, trades: this.trades.value };
  }

  /** The risk; a job while no price is in; or a refusal. Panels that reload together share it. */
  ask() {
    if (!this.#asked) {
      this.#asked = get(this.path("risk"), { ...this.params, wait: 0 }).catch((error) => {
        if (!isRefusal(error)) throw error;
        return error;
      });
      setTimeout(() => (this.#asked = null));
    }
    return this.#asked;
  }
}

function headline(risk) {
  const { currency, value, before_trades: before } = risk;
  const loss = (name, title, meaning) => [
    title,
    withCurrency(risk[name], currency),
    [
      value > risk[name] && `${percent(risk[name] / value, 1)} of the value. `,
      meaning,
      before && `; ${money(before[name])} without the trades`,
    ],
  ];
  return figures(
    loss("var95", "One time in 20, more than", "The 95% value at risk"),
    loss("es95", "On average, when that happens", "The expected shortfall"),
    loss("var99", "One time in 100, more than", "The 99% value at risk"),
    [
      "Diversification saves",
      withCurrency(risk.diversification, currency),
      "Of the first figure, beside each holding's own added up",
    ],
  );
}

function cone({ as_of, value, points, currency }) {
  const title = `The portfolio's value, in ${currency}`;
  const caption = "The stronger the colour, the likelier. The dashed line is today's value.";
  return chart({ title, caption }, (colours) => ({
    data: fan({ as_of, last_close: value, points }, (date) => date, colours),
    layout: {
      shapes: [horizontalRule(value, colours.edge)],
      legend: { tracegroupgap: 0 },
      xaxis: { ...dateAxis(), ...(points.length < 5 && { dtick: 86_400_000 }) },
      yaxis: { ...priceAxis(value), side: "right" },
    },
  }));
}

export function riskPanel(route, question) {
  async function load() {
    const risk = await question.ask();
    if (risk instanceof Error) return el("p.note", { role: "status" }, explained(risk.advice));
    if (!risk.evidence) return loading();
    if (!risk.points.length) return el("p.note", "Cash in its own currency has nothing to lose.");
    const { points, excluded, notes, before_trades } = risk;
    const params = question.params;
    return [
      el(
        "p.lead",
        `The loss by ${day(points.at(-1).date)}, ${plural(risk.days, "trading day")} ahead`,
        before_trades ? ", after these trades. They are paid from cash, and not saved." : ".",
      ),
      headline(risk),
      excluded.length > 0 &&
        el("p.note", `These figures leave out ${plural(excluded.length, "holding")}, listed above.`),
      reasons(
        plural(notes.length, "note"),
        notes.map((note) => ["", note]),
        notes.length < 4,
      ),
      cone(risk),
      csvLinks(
        ["Ranges", question.path("risk"), { ...params, table: "points" }],
        ["Holdings", question.path("risk"), { ...params, table: "holdings" }],
      ),
    ];
  }
  const section = panel(route, { title: "What you could lose", follows: question.controls, load });
  const controls = question.controls.map(({ node }) => node);
  section.firstChild.after(el("div.controls", controls));
  return section;
}
