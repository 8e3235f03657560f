// What an import stored, and what it left out.
import { el } from "../dom.js";
import { count, plural } from "../format.js";
import { tickerLink } from "../route.js";
import { reasons, skippedLines } from "../ui/figures.js";

export function importReport({ tickers, skipped }, dialog) {
  const lines = [...skipped, ...tickers.flatMap((one) => one.skipped)].sort(
    (a, b) => a.line - b.line,
  );
  const notes = tickers.flatMap(({ ticker, notes }) => notes.map((note) => [ticker, note]));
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
    el("strong", "The file was imported."),
    el("ul.reasons", tickers.map(outcome)),
    reasons(`${plural(lines.length, "row")} skipped`, skippedLines(lines), lines.length <= 5),
    reasons(plural(notes.length, "note"), notes, notes.length <= 3),
  );
}
