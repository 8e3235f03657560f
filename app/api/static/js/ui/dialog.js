// Modal dialogs.
import { el } from "../dom.js";
import { button } from "./controls.js";

export function showDialog(dialog) {
  document.body.append(dialog);
  dialog.showModal();
}

export function openDialog(title, ...content) {
  const dialog = el("dialog", { "aria-label": title }, el("div.stack", el("h2", title), content));
  dialog.addEventListener("close", () => dialog.remove());
  showDialog(dialog);
  return dialog;
}

/** Resolves with whether the user chose `action`. */
export function confirmed(title, consequence, action, ...choices) {
  const dialog = openDialog(
    title,
    el("p", consequence),
    choices,
    el(
      "div.buttons",
      button("Cancel", () => dialog.close()),
      button(action, () => dialog.close("yes"), "danger"),
    ),
  );
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")),
  );
}
