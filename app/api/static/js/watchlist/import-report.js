// What an import stored, and what it left out.
import { el } from "../dom.js";
import { count, plural } from "../format.js";
import { tickerLink } from "../route.js";
import { reasons, skippedLines, skippedTickers } from "../ui/figures.js";

/** `controls` import the file again with a remedy's options. */
export function importReport({ tickers, skipped, conflicts = [] }, dialog, controls) {
  const withControls = (entry) => [...entry, controls];
  const lines = [...skipped, ...tickers.flatMap((one) => one.skipped)].sort(
    (a, b) => a.line - b.line,
  );
  const notes = tickers.flatMap(({ ticker, notes }) => notes.map((note) => [ticker, note, controls]));
  const outcome = ({ ticker, inserted, updated }) =>
    el(
      "li",
      inserted || updated
        ? el("a", { href: tickerLink(ticker), onclick: () => dialog.close() }, ticker)
        : ticker,
      inserted || updated
        ? `: ${plural(inserted, "day")} added, ${count(updated)} updated.`
        : ": nothing new.",
    );
  return el(
    "div.note.stack.tight",
    el("strong", tickers.length ? "The file was imported." : "Nothing was imported."),
    el("ul.reasons", tickers.map(outcome)),
    reasons(
      `${plural(conflicts.length, "ticker")} skipped`,
      skippedTickers(conflicts).map(withControls),
      conflicts.length <= 5,
    ),
    reasons(
      `${plural(lines.length, "row")} skipped`,
      skippedLines(lines).map(withControls),
      lines.length <= 5,
    ),
    reasons(plural(notes.length, "note"), notes, notes.length <= 3),
  );
}

export function datesReport({ tickers, unknown, skipped }, dialog) {
  const outcome = ({ ticker, reports, added, replaced, repeated }) =>
    el(
      "li",
      el("a", { href: tickerLink(ticker), onclick: () => dialog.close() }, ticker),
      `: ${plural(reports, "date")}, ${count(added)} new.`,
      replaced > 0 && ` ${plural(replaced, "stored date")} gave way.`,
      repeated > 0 && ` ${plural(repeated, "row")} repeated a report.`,
    );
  return el(
    "div.note.stack.tight",
    el("strong", tickers.length ? "The dates were imported." : "No dates were imported."),
    el("ul.reasons", tickers.map(outcome)),
    reasons(
      `${plural(unknown.length, "ticker")} skipped`,
      unknown.map((ticker) => [ticker, "It is not on the watchlist."]),
      unknown.length <= 5,
    ),
    reasons(`${plural(skipped.length, "row")} skipped`, skippedLines(skipped), skipped.length <= 5),
  );
}
