// Tables, and links to their CSV.
import { address, request } from "../api.js";
import { el } from "../dom.js";
import { storedKey } from "../key.js";
import { reportingFailure } from "./notices.js";

/** A column is {heading, cell(row), kind, sorted}, where `kind` is its class. The first names the row. */
export function table(label, columns, rows) {
  const heading = ({ heading, kind = "", sorted }) =>
    el(`th.${kind}`, { scope: "col", "aria-sort": sorted }, heading);
  const cell = (row, { heading, kind = "", cell }, index) =>
    index
      ? el(`td.${kind}`, { "data-heading": typeof heading === "string" && heading }, cell(row))
      : el(`th.${kind}`, { scope: "row" }, cell(row));
  const body = rows.map((row) =>
    el(
      "tr",
      columns.map((column, index) => cell(row, column, index)),
    ),
  );
  const parts = [el("thead", el("tr", columns.map(heading))), el("tbody", body)];
  return el("div.scroller", el("table", { "aria-label": label }, parts));
}

export const textColumn = (heading, cell, kind) => ({ heading, cell, kind });
export const numberColumn = (heading, cell) => ({ heading, cell, kind: "number" });

// A plain link can't carry the key.
async function downloadWithKey(link) {
  const href = URL.createObjectURL(await (await request(link.href)).blob());
  el("a", { href, download: link.download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Each entry is [text, path, params]. */
export function csvLinks(...entries) {
  const onclick = (event) => {
    if (!storedKey()) return;
    event.preventDefault();
    reportingFailure(() => downloadWithKey(event.target));
  };
  const link = ([text, path, params]) => {
    const name = [...path.split("/").map(decodeURIComponent), params?.table]
      .filter(Boolean)
      .join("-");
    const href = address(path, { ...params, format: "csv" });
    return el(
      "a",
      { href, download: `${name}.csv`, "aria-label": `${text} as CSV`, onclick },
      text,
    );
  };
  return el(
    "p.row.downloads",
    el("span.muted", "Download CSV:"),
    entries.filter(Boolean).map(link),
  );
}
