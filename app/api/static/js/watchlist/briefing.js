// What has happened since this reader last looked.
import { isoDate } from "../dates.js";
import { el } from "../dom.js";
import { count, day, plural, withReadableDates } from "../format.js";
import { portfolioLink, tickerLink } from "../route.js";
import { button } from "../ui/controls.js";
import { badge } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { menu } from "../ui/settings.js";
import { markAsRead, noteLook, unreadFrom } from "./last-look.js";

const MOST_FOLDED = 300;
// With how many of each are shown unfolded, so that a flood of one kind hides no other.
const KINDS = {
  outage: ["Outage", "down", 3],
  failed: ["Failed", "down", 3],
  split: ["Split", "notable", 10],
  alert: ["Alert", "notable", 10],
  portfolio: ["Portfolio", "muted", 3],
  report: ["Report", "muted", 4],
  outside_band: ["Rare move", "notable", 5],
  dividend: ["Dividend", "muted", 2],
  gap: ["Gap", "notable", 2],
  volatility: ["Swings", "muted", 0],
  trend_flip: ["Trend turned", "muted", 0],
  stale: ["Stale", "muted", 2],
};
const NOTHING_NEW = "Nothing unusual happened since you last looked.";
const STANDING = ["outage", "failed", "report", "stale"];
const PERIODS = [
  ["unread", "Since I last looked"],
  ["last", "The last trading day"],
  ["7", "The last 7 days"],
  ["30", "The last 30 days"],
];

function line({ kind, ticker, portfolio, text, href }) {
  if (ticker) href = tickerLink(ticker);
  if (portfolio) href = portfolioLink(portfolio);
  const [label, tone] = KINDS[kind];
  return el("li", badge(label, tone), el(href ? "a" : "span", { href }, withReadableDates(text)));
}

/** Many stale tickers usually share one cause. */
function withStaleAsOne(items) {
  const fresh = items.filter(({ kind }) => kind !== "stale");
  const stale = items.length - fresh.length;
  const text = `${plural(stale, "ticker")} lack recent prices, so their figures are out of date.`;
  return stale < 3 ? items : [...fresh, { kind: "stale", text, href: "#/?show=attention" }];
}

function lists(items) {
  const [shown, folded, seen] = [[], [], {}];
  for (const item of withStaleAsOne(items)) {
    seen[item.kind] = (seen[item.kind] ?? 0) + 1;
    (seen[item.kind] <= KINDS[item.kind][2] ? shown : folded).push(item);
  }
  const rest = folded.length - MOST_FOLDED;
  return [
    shown.length > 0 && el("ul.news", shown.map(line)),
    folded.length > 0 &&
      el(
        "details",
        el("summary", `${count(folded.length)} more`),
        el("ul.news", folded.slice(0, MOST_FOLDED).map(line)),
        rest > 0 && el("p.muted", `And ${count(rest)} more.`),
      ),
  ];
}

export function briefingPanel(route) {
  const period = menu(route, "news", "Period", PERIODS);
  let [byReader, newest] = [true, null];

  async function load(read, { signal, reload }) {
    const [isUnread, days, cursor] = [period.value === "unread", Number(period.value), unreadFrom()];
    const query = isUnread ? { cursor } : {};
    if (days) {
      newest ??= (await read("/briefing", { cursor })).as_of;
      query.since = newest && isoDate(Date.parse(newest) - days * 86_400_000);
    }
    const { as_of, summary, items, cursor: seen } = await read("/briefing", query);
    if (!as_of) return null;
    if (isUnread) noteLook(cursor, seen, { byReader, signal });
    [byReader, newest] = [false, as_of];
    const said = items.length || query.cursor == null ? summary : NOTHING_NEW;
    const clear = () => {
      markAsRead(seen);
      reload();
    };
    return [
      el(
        "p.lead",
        withReadableDates(said),
        el("span.muted", ` The latest close is from ${day(as_of)}.`),
      ),
      lists(items),
      isUnread &&
        items.some(({ kind }) => !STANDING.includes(kind)) &&
        el("p", button("Mark as read", clear)),
    ];
  }

  return panel(route, { title: "Briefing", controls: [period], load });
}
