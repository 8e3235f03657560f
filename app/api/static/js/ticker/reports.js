// When the company reports its results: the next time, and the dates that are stored.
import { address, post, remove, tickerPath } from "../api.js";
import { announceChange } from "../changes.js";
import { el } from "../dom.js";
import { MISSING, capitalised, day, plural } from "../format.js";
import { resultOf } from "../jobs.js";
import { button, iconButton, whileBusy } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { notify, reportingFailure } from "../ui/notices.js";
import { panel } from "../ui/panel.js";
import { empty } from "../ui/states.js";
import { csvLinks, table, textColumn } from "../ui/table.js";
import { reportBadge } from "../ui/ticker-marks.js";
import { importDatesButton } from "../watchlist/import-dialog.js";
import { TIMINGS, reportDay } from "../words.js";

function effect({ next_report: { date, timing }, report_note, points }) {
  const end = points.at(-1).date;
  // After the close, it moves the next day's price.
  if (date > end || (date === end && timing === "after_close"))
    return "It comes after this forecast ends.";
  return report_note.code === "report_allowed_for"
    ? "The ranges widen then."
    : "This model doesn't allow for it, so the price may move further than its ranges say.";
}

export function nextReport(forecast) {
  const report = forecast.next_report;
  if (!report) {
    return el(
      "p.hint",
      "No date is known for the next report. If this is a company, its price may move further " +
        "than these ranges say when it reports. ",
      importDatesButton("link"),
    );
  }
  return el(
    "p",
    el("strong", `Next report: ${reportDay(report)} `),
    reportBadge(report),
    el(
      "span.muted",
      report.source === "rhythm" && " We expect it from the past dates.",
      ` ${effect(forecast)}`,
    ),
  );
}

/** `reports` follow one another, oldest first. */
async function deleteDates(symbol, reports) {
  const [start, end] = [reports[0].date, reports.at(-1).date];
  const which =
    start === end ? `the report of ${day(start)}` : plural(reports.length, "report date");
  const consequence = `Forecasts for ${symbol} will no longer use ${start === end ? "it" : "them"}. A fetched date may come back with a later fetch.`;
  if (!(await confirmed(`Delete ${which}?`, consequence, "Delete"))) return;
  await remove(address(tickerPath(symbol, "reports"), { start, end }));
  notify(el("p", `${symbol}: deleted ${which}.`));
  announceChange();
}

const fetchDates = async (symbol) =>
  resultOf(await post("/reports/refresh", "", { tickers: symbol }));

export function reportsPanel(route, { ticker: symbol, simulated }) {
  const path = tickerPath(symbol, "reports");
  const deleting = (reports) => () => reportingFailure(() => deleteDates(symbol, reports));
  const columns = [
    textColumn("Day", ({ date }) => day(date)),
    textColumn("Time", ({ timing }) => (timing ? capitalised(TIMINGS[timing]) : MISSING)),
    textColumn("Status", reportBadge),
    textColumn("Source", ({ source }) => capitalised(source)),
    textColumn(
      el("span.unseen", "Actions"),
      (report) => iconButton("remove", `Delete ${day(report.date)}`, deleting([report])),
      "actions",
    ),
  ];
  const fetcher = button("Fetch dates now", () =>
    reportingFailure(() => whileBusy(fetcher, () => fetchDates(symbol))),
  );
  let list;

  async function load(read) {
    const { reports } = await read(path);
    if (!reports.length) return empty(`No report dates are known for ${symbol}.`);
    list = el(
      "details",
      { open: list?.open },
      el("summary", `${plural(reports.length, "date")}, up to ${day(reports.at(-1).date)}`),
      el(
        "div.stack",
        table("Report dates", columns, reports.toReversed()),
        el("div.spread", csvLinks(["Report dates", path]), button("Delete all", deleting(reports))),
      ),
    );
    return list;
  }

  return panel(route, {
    title: "Report dates",
    about: "A company's price moves most on the days when it reports its results.",
    tools: [!simulated && fetcher, importDatesButton()],
    load,
  });
}
