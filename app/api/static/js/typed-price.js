// Prices as people type them: 1,234.5 or 1.234,5 or $200 or 95k.
import { unit } from "./format.js";

const SIGN = String.raw`[a-z]{0,2}\p{Sc}|[a-z]{3}`;
const PARTS = new RegExp(
  String.raw`^(${SIGN})?([-−]?)([\d.,]*\d)[.,]?(k)?(${SIGN}|p|pence|cents|agorot)?$`,
  "iu",
);
const NOTATIONS = [
  { shape: /^([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d*)(\.\d+)?$/, group: "," },
  { shape: /^([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?$/, group: "." },
];

/** Throws what is wrong with the text. `1,234` is read whichever way lies nearer the last close. */
export function typedPrice(text, { last_close, currency }) {
  const compact = text.normalize("NFKC").replace(/[\s'’]/g, "");
  const [, before, minus, digits, thousands, after] = compact.match(PARTS) ?? [];
  const inPounds = unit(currency) === "pence" && /^(£|gbp)$/i.test(before ?? after ?? "");
  // GBp is itself the code for pence.
  const scale = (thousands ? 1000 : 1) * (inPounds && !compact.includes("GBp") ? 100 : 1);
  const distance = (value) => Math.abs(Math.log(value / last_close));
  const [value] = NOTATIONS.filter(({ shape }) => digits && shape.test(digits))
    .map(({ group }) => digits.replaceAll(group, "").replace(",", "."))
    .map((plain) => Number((plain * scale).toPrecision(15)))
    .sort((a, b) => distance(a) - distance(b));
  if (!Number.isFinite(value))
    throw new Error(`“${text}” is not a price. Type one number, such as 60.5 or 1,234.`);
  if (minus || !value) throw new Error("The price must be above zero.");
  return value;
}
