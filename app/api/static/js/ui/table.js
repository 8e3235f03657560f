// Tables, and links to their CSV.
import { address, request } from "../api.js";
import { el, fill } from "../dom.js";
import { count } from "../format.js";
import { storedKey } from "../key.js";
import { button } from "./controls.js";
import { reportingFailure } from "./notices.js";

const MOST_ROWS = 30;
const FOLDED_ROWS = 20;
// By label, so that a table stays open when its panel is drawn again.
const unfolded = new Set();

/** A table that is wider than its panel scrolls sideways, so keys must be able to reach it. */
function scroller(label, content) {
  const node = el("div.scroller", { role: "group", "aria-label": `${label} table` }, content);
  const update = () =>
    node.scrollWidth > node.clientWidth ? (node.tabIndex = 0) : node.removeAttribute("tabindex");
  const resizes = new ResizeObserver(update);
  for (const part of [node, content]) resizes.observe(part);
  return node;
}

function foldButton(label, total, draw) {
  const name = () => {
    control.textContent = unfolded.has(label)
      ? `Show only the first ${FOLDED_ROWS} rows`
      : `Show all ${count(total)} rows`;
  };
  const control = button("", () => {
    if (!unfolded.delete(label)) unfolded.add(label);
    name();
    draw();
    if (!unfolded.has(label)) control.scrollIntoView({ block: "nearest" });
  });
  control.id = `fold-${label.replaceAll(" ", "-")}`;
  name();
  return el("p", control);
}

/**
 * A column is {heading, cell(row), kind, sorted}, where `kind` is its class. The first names the row.
 * A long table shows its first rows, and a button for the rest.
 */
export function table(label, columns, rows) {
  const heading = ({ heading, kind = "", sorted }) =>
    el(`th.${kind}`, { scope: "col", "aria-sort": sorted }, heading);
  const cell = (row, { heading, kind = "", cell }, index) =>
    index
      ? el(`td.${kind}`, { "data-heading": heading.textContent ?? heading }, cell(row))
      : el(`th.${kind}`, { scope: "row" }, cell(row));
  const line = (row) =>
    el(
      "tr",
      columns.map((column, index) => cell(row, column, index)),
    );
  const [body, isLong] = [el("tbody"), rows.length > MOST_ROWS];
  const draw = () =>
    fill(body, (isLong && !unfolded.has(label) ? rows.slice(0, FOLDED_ROWS) : rows).map(line));
  draw();
  const head = el("thead", el("tr", columns.map(heading)));
  const whole = scroller(label, el("table", { "aria-label": label }, head, body));
  return isLong ? el("div.stack", whole, foldButton(label, rows.length, draw)) : whole;
}

export const textColumn = (heading, cell, kind) => ({ heading, cell, kind });
export const numberColumn = (heading, cell) => ({ heading, cell, kind: "number" });

// A plain link can't carry the key.
async function downloadWithKey(url, download) {
  const href = URL.createObjectURL(await (await request(url)).blob());
  el("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Each entry is [text, path, params]. */
export function csvLinks(...entries) {
  const link = ([text, path, params]) => {
    const parts = [...path.split("/").map(decodeURIComponent), params?.table];
    const download = `${parts.filter(Boolean).join("-")}.csv`;
    const url = address(path, { ...params, format: "csv" });
    const onclick = (event) => {
      if (!storedKey()) return;
      event.preventDefault();
      reportingFailure(() => downloadWithKey(url, download));
    };
    return el("a", { href: `.${url}`, download, "aria-label": `${text} as CSV`, onclick }, text);
  };
  return el(
    "p.row.downloads",
    el("span.muted", "Download CSV:"),
    entries.filter(Boolean).map(link),
  );
}
