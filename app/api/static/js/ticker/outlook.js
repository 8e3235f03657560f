// What a forecast says of its last day, and what to know before relying on it.
import { el } from "../dom.js";
import { between, day, estimate, signedPercent, swing, unit } from "../format.js";
import { figures } from "../ui/figures.js";
import { explained } from "../ui/remedies.js";
import { FORECASTERS } from "../words.js";

export function outlook({ points, last_close: last, currency }) {
  const end = points.at(-1);
  const moves = (level) =>
    ["lo", "hi"].map((side) => signedPercent(end[side + level] / last - 1)).join(" to ");
  return figures(
    [
      `Likely close on ${day(end.date)}`,
      `${between(end, 80, last)} ${unit(currency)}`,
      `${moves(80)}, 8 times in 10`,
    ],
    ["Very likely", between(end, 95, last), `${moves(95)}, 19 times in 20`],
    [
      "Middle",
      estimate(end.median, last),
      end.median === last
        ? "The last close: this model tells how far, not which way"
        : "This ticker's own drift, and no tip",
    ],
    ["Volatility", swing(end.volatility), "The usual size of the move by then"],
  );
}

/** `asked` is the model that was chosen in the menu. */
export function remarks({ stale, as_of, note, model, model_id, evidence }, asked) {
  const standIn = asked === "auto" && model_id === null;
  return [
    stale &&
      `The newest price is from ${day(as_of)}, so this forecast starts there and is out of date.`,
    evidence.verdict === "too_little_data" && evidence.summary,
    note && [standIn && `These ranges come from a baseline: ${FORECASTERS[model]}. `, explained(note)],
  ].map((text) => text && el("p.note", text));
}
