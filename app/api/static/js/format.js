// Numbers and dates as people read them.

export const MISSING = "–";
const SUBUNITS = { GBp: "pence", GBX: "pence", ZAc: "SA cents", ILA: "agorot", KWF: "fils" };
const formats = new Map();

function number(value, options) {
  if (value == null) return MISSING;
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat("en-US", options));
  return formats.get(key).format(value).replace("-", "−");
}

const decimals = (least, most = least) => ({
  minimumFractionDigits: least,
  maximumFractionDigits: most,
});

/** Enough decimals to show a day's move in a price of this size. */
export function priceDecimals(size) {
  const magnitude = Math.floor(Math.log10(Math.abs(size) || 1));
  return magnitude >= 1 ? 2 : Math.min(Math.max(4, 3 - magnitude), 12);
}

export const price = (value) => number(value, decimals(2, priceDecimals(value)));

/** A forecast price, with the same digits as its neighbours and no cents on large prices. */
export const estimate = (value, lastClose) =>
  number(value, decimals(lastClose >= 1000 ? 0 : lastClose >= 2 ? 2 : priceDecimals(lastClose)));

/** A price that the user gave, with every digit of it. */
export const exactPrice = (value) => number(value, decimals(Number.isInteger(value) ? 0 : 2, 15));

export const between = (point, level, lastClose) =>
  `${estimate(point[`lo${level}`], lastClose)} – ${estimate(point[`hi${level}`], lastClose)}`;

export const unit = (currency) => SUBUNITS[currency] ?? currency ?? "";
export const inUnit = (currency) => (currency ? `, in ${unit(currency)}` : "");
export const count = (value) => number(value, decimals(0));
export const fixed = (value, digits) =>
  number(value, { ...decimals(digits), signDisplay: "negative" });
export const significant = (value) =>
  number(value, {
    maximumSignificantDigits: 3,
    notation: value && Math.abs(value) < 1e-5 ? "scientific" : "standard",
  });
export const percent = (share, digits = 0) =>
  number(share, { style: "percent", ...decimals(digits) });
export const signedPercent = (share, digits = 1) =>
  number(share, { style: "percent", signDisplay: "exceptZero", ...decimals(digits) });
export const swing = (share) => `±${percent(share, share < 0.01 ? 2 : 1)}`;

/** Never 0% or 100%, since nothing is certain. */
export function chance(share) {
  if (share < 0.001) return "under 0.1%";
  if (share > 0.999) return "over 99.9%";
  return percent(share, share < 0.0995 || share > 0.9005 ? 1 : 0);
}

export const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** The items of a typed list. */
export const listed = (text) => text.split(/[\s,;]+/).filter(Boolean);

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

// Dates are local to the exchange, so they are cut as text and never meet the reader's time zone.
export const month = (date) => MONTHS[date.slice(5, 7) - 1];
export const day = (date) => `${Number(date.slice(8, 10))} ${month(date)} ${date.slice(0, 4)}`;
export const quarter = (name) => `${name.slice(4)} ${name.slice(0, 4)}`;
export const withReadableDates = (text) => text.replace(/\b\d{4}-[01]\d-[0-3]\d\b/g, day);
