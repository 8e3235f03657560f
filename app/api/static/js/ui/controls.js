// Buttons and labelled fields.
import { drawing, el } from "../dom.js";

const ICONS = {
  refresh: "M20 12a8 8 0 1 1-2.6-5.9M19 2.5v4.5h-4.5",
  remove: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  removeDays: "M4 6h16v14H4zM4 10h16M8 3v3M16 3v3M9 15h6",
  move: "M4 8h15l-4-4M20 16H5l4 4",
  close: "M6 6l12 12M18 6 6 18",
};
let fields = 0;

export const button = (text, onclick, kind = "") =>
  el(`button.${kind}`, { type: "button", onclick }, text);

export function iconButton(icon, label, onclick) {
  const attributes = { type: "button", id: label.replaceAll(" ", "-"), title: label, onclick };
  return el(
    "button.quiet",
    { ...attributes, "aria-label": label },
    drawing("icon", "0 0 24 24", ICONS[icon]),
  );
}

export function field(label, input, kind = "") {
  input.id ||= `field-${++fields}`;
  return el(`div.field.${kind}`, el("label", { for: input.id }, label), input);
}

/** `options` is a list of [value, text]. */
export const select = (options, chosen) =>
  el(
    "select",
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );

/** Runs `work` unless it is running. Unlike `disabled`, this leaves the focus on the button. */
export async function whileBusy(control, work) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await work();
  } finally {
    control.ariaDisabled = null;
  }
}
