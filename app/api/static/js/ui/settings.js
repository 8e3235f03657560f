// Controls whose state lives in the address. Each is {node, value}; its node fires `setting`.
import { dayAfter, monthsBefore } from "../dates.js";
import { el } from "../dom.js";
import { field, select } from "./controls.js";

function setting(route, name, node, fallback, read, event = "change") {
  const control = { node, value: read() };
  node.addEventListener(event, () => {
    control.value = read();
    route.set(name, String(control.value) === String(fallback) ? "" : String(control.value));
    node.dispatchEvent(new Event("setting"));
  });
  return control;
}

/** The address's value if it is among the options, since anyone can edit an address. */
const known = (route, name, options, fallback) =>
  options.some(([value]) => value === route.get(name)) ? route.get(name) : fallback;

function segments(label, type, name, options, chosen) {
  const option = ([value, text]) =>
    el("label", el("input", { type, name, value, checked: chosen.includes(value) }), text);
  return el("fieldset.field", el("legend", label), el("div.segments", options.map(option)));
}

const checked = (node) => [...node.querySelectorAll(":checked")].map((input) => input.value);

export function oneOf(route, name, label, options, fallback = options[0][0]) {
  const node = segments(label, "radio", name, options, [known(route, name, options, fallback)]);
  return setting(route, name, node, fallback, () => checked(node)[0]);
}

export function someOf(route, name, label, options, fallback, least = 1) {
  const asked = options
    .map(([value]) => value)
    .filter((value) => route.get(name)?.split(",").includes(value));
  const node = segments(label, "checkbox", name, options, asked.length < least ? fallback : asked);
  node.addEventListener("click", (event) => checked(node).length < least && event.preventDefault());
  return setting(route, name, node, fallback, () => checked(node));
}

export function menu(route, name, label, options, fallback = options[0][0]) {
  const input = select(options, known(route, name, options, fallback));
  Object.assign(input, { name, id: `setting-${name}` });
  return setting(route, name, field(label, input), fallback, () => input.value);
}

function wholeNumber(route, name, label, fallback, max) {
  const input = el("input", { type: "number", min: 1, max, value: route.get(name) });
  const read = () => {
    input.value = Math.min(Math.max(Math.round(input.value || fallback), 1), max);
    return Number(input.value);
  };
  return setting(route, name, field(label, input), fallback, read);
}

/** Its value is {days} or {until}, a date after `lastDate`. Giving one empties the other. */
export function daysOrDate(route, fallback, max, lastDate) {
  const days = wholeNumber(route, "days", "Days ahead", fallback, max);
  const count = days.node.querySelector("input");
  const date = el("input", { type: "date", min: dayAfter(lastDate), value: route.get("until") });
  const control = { node: el("div.controls", days.node, field("Or until", date)) };
  const read = () => {
    count.value = date.value ? "" : days.value;
    control.value = date.value ? { until: date.value } : { days: days.value };
  };
  const changed = () => {
    read();
    route.set("until", date.value);
    route.set("days", !date.value && days.value !== fallback && days.value);
    control.node.dispatchEvent(new Event("setting"));
  };
  days.node.addEventListener("setting", () => {
    date.value = "";
    changed();
  });
  // A year that is being typed passes through 0002, 0020 and 0202.
  date.addEventListener("change", () => date.value.startsWith("0") || changed());
  read();
  return control;
}

/** With `live` it reports each keystroke, and otherwise Enter or leaving the field. */
export function text(route, name, label, placeholder, { live = false } = {}) {
  const type = live ? "search" : "text";
  const input = el("input", { type, name, placeholder, value: route.get(name), spellcheck: "false" });
  const node = field(label, input, live ? "" : "wide");
  return setting(route, name, node, "", () => input.value.trim(), live ? "input" : "change");
}

const MONTHS = { "3M": 3, "6M": 6, "1Y": 12, "2Y": 24, "3Y": 36, "5Y": 60, "10Y": 120 };

/** `start(end)` gives the period's first date, or nothing for "All". */
export function period(route, names, fallback) {
  const control = oneOf(
    route,
    "period",
    "Period",
    names.map((name) => [name, name]),
    fallback,
  );
  control.start = (end) => MONTHS[control.value] && monthsBefore(end, MONTHS[control.value]);
  return control;
}
