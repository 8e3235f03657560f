// Small displays of numbers and findings.
import { el } from "../dom.js";
import { MISSING, signedPercent } from "../format.js";
import { VERDICTS } from "../words.js";
import { explained } from "./remedies.js";

const DIRECTIONS = { rising: ["up", "▲"], falling: ["down", "▼"], flat: ["muted", ""] };

/** Each entry is [name, value, what it means]. */
export const figures = (...entries) =>
  el(
    "dl.figures",
    entries
      .filter(Boolean)
      .map(([name, value, meaning]) =>
        el("div", el("dt", name), el("dd", value, el("small", meaning))),
      ),
  );

export const badge = (text, tone = "muted", title) => el(`span.badge.${tone}`, { title }, text);
export const verdictBadge = (verdict) => badge(VERDICTS[verdict].text, VERDICTS[verdict].tone);

export function directed(direction, text) {
  const [tone, arrow] = DIRECTIONS[direction];
  return el(`span.${tone}`, arrow && el("span", { "aria-hidden": "true" }, `${arrow} `), text);
}

export function change(share, digits = 2) {
  if (share == null) return MISSING;
  const shown = Number((share * 100).toFixed(digits));
  return directed(
    shown > 0 ? "rising" : shown < 0 ? "falling" : "flat",
    signedPercent(share, digits),
  );
}

/** A ratio of errors in words: 0.97 is "3.0% smaller". */
export function errorGap(ratio) {
  if (ratio == null) return MISSING;
  const gap = (Math.abs(ratio - 1) * 100).toFixed(1);
  return Number(gap) ? `${gap}% ${ratio < 1 ? "smaller" : "larger"}` : "The same";
}

const MOST_REASONS = 200;

/** A folded list of [subject, reason, the controls for its remedies], or nothing if there are none. */
export function reasons(summary, entries, open = false) {
  if (!entries.length) return null;
  const item = ([subject, reason, controls]) =>
    el("li", subject && el("strong", `${subject}: `), explained(reason, controls));
  const rest = entries.length - MOST_REASONS;
  return el(
    "details",
    { open },
    el("summary", summary),
    el(
      "ul.reasons",
      entries.slice(0, MOST_REASONS).map(item),
      rest > 0 && el("li.muted", `And ${rest} more.`),
    ),
  );
}

export const skippedLines = (lines) => lines.map(({ line, reason }) => [`Line ${line}`, reason]);
export const skippedTickers = (tickers) => tickers.map(({ ticker, reason }) => [ticker, reason]);
