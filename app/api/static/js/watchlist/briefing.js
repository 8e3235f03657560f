// What changed on the last trading day.
import { el } from "../dom.js";
import { day, plural, withReadableDates } from "../format.js";
import { tickerLink } from "../route.js";
import { badge } from "../ui/figures.js";
import { panel } from "../ui/panel.js";

const FIRST_SHOWN = 5;
const KINDS = {
  outage: ["Outage", "down"],
  failed: ["Failed", "down"],
  outside_band: ["Unusual move", "notable"],
  alert: ["Alert", "notable"],
  portfolio: ["Portfolio", "muted"],
  report: ["Report", "muted"],
  dividend: ["Dividend", "muted"],
  gap: ["Gap", "notable"],
  split: ["Split", "notable"],
  volatility: ["Swings", "notable"],
  trend_flip: ["Trend turned", "notable"],
  stale: ["Stale", "muted"],
};

function line({ kind, ticker, text }) {
  const words = withReadableDates(text);
  const told = ticker ? el("a", { href: tickerLink(ticker) }, words) : el("span", words);
  return el("li", badge(...KINDS[kind]), told);
}

/** Many stale tickers usually share one cause, and would bury the news. */
function lines(items) {
  const stale = items.filter(({ kind }) => kind === "stale");
  if (stale.length < 3) return { news: items.map(line) };
  const text = `${plural(stale.length, "ticker")} lack recent prices, so their figures are out of date.`;
  return {
    news: items.filter(({ kind }) => kind !== "stale").map(line),
    allStale: el("li", badge(...KINDS.stale), el("a", { href: "#/?show=attention" }, text)),
  };
}

async function load(read) {
  const { as_of, summary, items } = await read("/briefing");
  if (!as_of) return null;
  const { news, allStale } = lines(items);
  const rest = news.slice(FIRST_SHOWN);
  return [
    el("p.lead", summary, el("span.muted", ` The latest close is from ${day(as_of)}.`)),
    items.length > 0 && el("ul.news", news.slice(0, FIRST_SHOWN), allStale),
    rest.length > 0 && el("details", el("summary", `${rest.length} more`), el("ul.news", rest)),
  ];
}

export const briefingPanel = (route) => panel(route, { title: "Briefing", load });
