// The watchlist, filtered, sorted and a page at a time.
import { awaitDownloads } from "../actions.js";
import { post } from "../api.js";
import { el, fill } from "../dom.js";
import { count, plural } from "../format.js";
import { button, whileBusy } from "../ui/controls.js";
import { reportingFailure } from "../ui/notices.js";
import { panel } from "../ui/panel.js";
import { menu, text } from "../ui/settings.js";
import { empty } from "../ui/states.js";
import { csvLinks, table } from "../ui/table.js";
import { BASELINE_HINT } from "../words.js";
import { columns } from "./columns.js";
import { Details } from "./details.js";
import { importDatesButton } from "./import-dialog.js";
import { welcome } from "./welcome.js";

const PAGE = 30;
const SORTABLE = ["ticker", "last_close", "change"];
const SHOWN = {
  all: ["All", () => true],
  rose: ["Rose", ({ change }) => change > 0],
  fell: ["Fell", ({ change }) => change < 0],
  attention: ["Stale or failed", ({ stale, last_error }) => stale || last_error],
};
const GUIDE =
  "The close ten trading days on should land inside its range 8 times in 10. The verdict says " +
  `how such ranges did on past days that the model had not seen. ${BASELINE_HINT}`;
const NO_DATES = "Where a company's next report is not known, its range can't allow for it. ";

function orderOf(route) {
  const sort = route.get("sort") ?? "";
  const by = sort.replace(/^-/, "");
  return SORTABLE.includes(by)
    ? { by, descending: sort !== by }
    : { by: "ticker", descending: false };
}

/** Missing values go last in either direction. */
const comparing =
  ({ by, descending }) =>
  (a, b) =>
    (a[by] === null) - (b[by] === null) ||
    ((a[by] > b[by]) - (a[by] < b[by])) * (descending ? -1 : 1);

function pager(page, total, turnTo) {
  const step = (label, target) => {
    const control = button(label, () => control.ariaDisabled || turnTo(target));
    control.id = `page-${label}`;
    control.ariaDisabled = target < 1 || (target - 1) * PAGE >= total ? "true" : null;
    return control;
  };
  const span = `${count((page - 1) * PAGE + 1)}–${count(Math.min(page * PAGE, total))} of ${count(total)}`;
  return el(
    "div.spread.pager",
    el("span.muted", span),
    el("div.row", step("Previous", page - 1), step("Next", page + 1)),
  );
}

function refreshAll(tickers) {
  const symbols = tickers.filter(({ provider }) => provider).map(({ ticker }) => ticker);
  const refresh = async () => awaitDownloads(await post("/tickers", { symbols }));
  const control = button("Refresh all", () => reportingFailure(() => whileBusy(control, refresh)));
  control.id = "refresh-all";
  return symbols.length > 0 && control;
}

function rows(route, tickers, filter, show, signal) {
  const node = el("div.stack.watchlist");
  const details = new Details(signal);

  function go(sort, page) {
    route.set("sort", sort);
    route.set("page", page > 1 && page);
    draw();
    if (node.getBoundingClientRect().top < 0) node.scrollIntoView();
  }

  function draw() {
    const [order, wanted] = [orderOf(route), filter.value.toLowerCase()];
    const matching = tickers
      .filter(({ ticker, name }) => `${ticker} ${name ?? ""}`.toLowerCase().includes(wanted))
      .filter(SHOWN[show.value][1])
      .sort(comparing(order));
    if (!matching.length)
      return fill(node, empty(`None of your ${plural(tickers.length, "ticker")} matches.`));
    const page = Math.min(
      Math.max(parseInt(route.get("page")) || 1, 1),
      Math.ceil(matching.length / PAGE),
    );
    const shown = matching.slice((page - 1) * PAGE, page * PAGE);
    details.fetchFor(shown);
    fill(
      node,
      table("Watchlist", columns(details, order, go), shown),
      matching.length > PAGE &&
        pager(page, matching.length, (target) => go(route.get("sort"), target)),
    );
  }

  for (const control of [filter, show]) {
    control.node.addEventListener("setting", () => go(route.get("sort"), 1), { signal });
  }
  draw();
  return node;
}

export function listPanel(route) {
  const filter = text(route, "filter", "Filter", "Symbol or name", { live: true });
  const show = menu(
    route,
    "show",
    "Show",
    Object.entries(SHOWN).map(([value, [label]]) => [value, label]),
  );
  const refresher = el("div");
  const tools = el("div.controls", { hidden: true }, filter.node, show.node, refresher);
  const load = async (read, { signal }) => {
    const { tickers } = await read("/tickers");
    tools.hidden = !tickers.length;
    fill(refresher, refreshAll(tickers));
    if (!tickers.length) return welcome(await read("/health"));
    return [
      rows(route, tickers, filter, show, signal),
      el("p.hint", GUIDE),
      tickers.some(({ next_report }) => !next_report) &&
        el("p.hint", NO_DATES, importDatesButton("link")),
      csvLinks(["Watchlist", "/tickers"], ["Forecasts", "/forecast"], ["Briefing", "/briefing"]),
    ];
  };
  return panel(route, { title: "Your tickers", tools: [tools], load });
}
