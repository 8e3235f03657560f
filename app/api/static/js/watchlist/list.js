// The watchlist, filtered, sorted and a page at a time.
import { refreshAll } from "../actions.js";
import { el } from "../dom.js";
import { count, plural } from "../format.js";
import { button, whileBusy } from "../ui/controls.js";
import { reportingFailure } from "../ui/notices.js";
import { panel } from "../ui/panel.js";
import { menu, text } from "../ui/settings.js";
import { empty } from "../ui/states.js";
import { csvLinks, table } from "../ui/table.js";
import { BASELINE_HINT } from "../words.js";
import { SORTABLE, columns } from "./columns.js";
import { importDatesButton } from "./import-dialog.js";
import { welcome } from "./welcome.js";

const PAGE = 30;
const SHOWN = { all: "All", rose: "Rose", fell: "Fell", attention: "Stale or failed" };
const GUIDE =
  "The close ten trading days on should land inside its range 8 times in 10, and volatility is the " +
  "usual size of the move by then. The verdict says " +
  `how such ranges did on past days that the model had not seen. ${BASELINE_HINT}`;
const NO_DATES = "Where a company's next report is not known, its range can't allow for it. ";

function sortOf(route) {
  const sort = route.get("sort") ?? "";
  return Object.hasOwn(SORTABLE, sort.replace(/^-/, "")) ? sort : "ticker";
}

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

function refreshAllButton() {
  const control = button("Refresh all", () =>
    reportingFailure(() => whileBusy(control, refreshAll)),
  );
  return control;
}

/** The page that the address names, or the last one if there are fewer. */
async function pageOf(route, read, params) {
  const rowsOf = (page) =>
    read("/overview", { ...params, offset: (page - 1) * PAGE, limit: PAGE, wait: 0 });
  const asked = Math.min(Math.max(parseInt(route.get("page")) || 1, 1), 1e6);
  const answer = await rowsOf(asked);
  const page = Math.min(asked, Math.ceil(answer.matching / PAGE) || 1);
  return { page, ...(page === asked ? answer : await rowsOf(page)) };
}

export function listPanel(route) {
  const filter = text(route, "filter", "Filter", "Symbol or name", { live: true });
  const show = menu(route, "show", "Show", Object.entries(SHOWN));
  for (const { node } of [filter, show]) node.addEventListener("setting", () => route.set("page"));
  const refresher = refreshAllButton();
  const tools = el("div.controls", { hidden: true }, filter.node, show.node, refresher);

  async function load(read, { reload }) {
    const params = { sort: sortOf(route), filter: filter.value.slice(0, 200), show: show.value };
    const { rows, page, matching, total } = await pageOf(route, read, params);
    tools.hidden = !total;
    refresher.hidden = rows.length === total && !rows.some(({ provider }) => provider);
    if (!total) return welcome(await read("/health"));
    if (!matching) return empty(`None of your ${plural(total, "ticker")} matches.`);
    const go = (sort, target) => {
      route.set("sort", sort);
      route.set("page", target > 1 && target);
      reload();
      if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
    };
    return [
      el(
        "div.stack.watchlist",
        table("Watchlist", columns(params.sort, go), rows),
        matching > PAGE && pager(page, matching, (target) => go(route.get("sort"), target)),
      ),
      el("p.hint", GUIDE),
      rows.some(({ next_report }) => !next_report) &&
        el("p.hint", NO_DATES, importDatesButton("link")),
      csvLinks(
        ["Watchlist", "/overview", { ...params, wait: 0 }],
        ["Prices", "/prices"],
        ["Forecasts", "/forecast"],
        ["Briefing", "/briefing"],
      ),
    ];
  }
  const section = panel(route, {
    title: "Your tickers",
    tools: [tools],
    follows: [filter, show],
    load,
  });
  return section;
}
