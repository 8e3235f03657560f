// The form that sets an alert.
import { post } from "../api.js";
import { el, fill } from "../dom.js";
import { inUnit } from "../format.js";
import { typedPrice } from "../typed-price.js";
import { field, select, whileBusy } from "../ui/controls.js";
import { problem } from "../ui/states.js";

const BANDS = [
  ["95", "95%: one day in 20"],
  ["90", "90%: one day in 10"],
  ["80", "80%: one day in 5"],
];

const amountInput = () =>
  el("input", { inputmode: "decimal", autocomplete: "off", required: true });

/** Each is {label, fields, read()}, by the name of its number in the request. */
export function tickerConditions(ticker) {
  const [level, band] = [amountInput(), select(BANDS)];
  const days = el("input", { type: "number", min: 0, max: 90, value: 3, required: true });
  const price = {
    fields: field(`Price${inUnit(ticker.currency)}`, level),
    read: () => typedPrice(level.value, ticker),
  };
  return {
    below: { label: "It closes below", ...price },
    above: { label: "It closes above", ...price },
    band: {
      label: "It leaves the day's range",
      fields: field("Range", band),
      read: () => Number(band.value),
    },
    report_within: {
      label: "A report is near",
      fields: field("Days before", days),
      read: () => Number(days.value),
    },
  };
}

export function portfolioConditions({ currency, value }) {
  const limit = amountInput();
  // Tells 1,234 from 1.234.
  const usualLoss = { currency, last_close: Math.abs(value) / 20 || 1000 };
  return {
    var_above: {
      label: "The 10-day value at risk passes",
      fields: field(`Limit${inUnit(currency)}`, limit),
      read: () => typedPrice(limit.value, usualLoss),
    },
  };
}

/** `subject` is {ticker} or {portfolio}. */
export function alertForm(subject, conditions, onSet) {
  const kind = select(Object.entries(conditions).map(([name, { label }]) => [name, label]));
  const note = el("input", { maxlength: 200, autocomplete: "off" });
  const [number, outcome] = [el("div.amount"), el("div", { role: "status" })];
  const submit = el("button.primary", { id: "set-alert" }, "Set alert");
  const showFields = () => fill(number, conditions[kind.value].fields);

  async function send() {
    try {
      const condition = { [kind.value]: conditions[kind.value].read() };
      const alert = await post("/alerts", { ...subject, ...condition, note: note.value });
      note.value = "";
      fill(outcome, !alert.armed && el("p.note", `That holds already. ${alert.status}`));
      onSet();
    } catch (error) {
      fill(outcome, problem(error));
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, send);
  };
  kind.addEventListener("change", showFields);
  showFields();
  const fields = [field("Tell me when", kind), number, field("Note (optional)", note, "wide")];
  return el("form.stack.tight.alert-form", { onsubmit }, el("div.controls", fields, submit), outcome);
}
