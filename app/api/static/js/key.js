// The API key, kept in this browser.
import { el } from "./dom.js";
import { button, field } from "./ui/controls.js";
import { openDialog } from "./ui/dialog.js";

const STORED_AS = "tickcone-key";
let asking = null;

export const storedKey = () => localStorage.getItem(STORED_AS);

export function showKeyButton() {
  document.getElementById("key").hidden = !storedKey();
}

/** Resolves when the dialog closes. Calls that are refused together share one dialog. */
export function askForKey({ refused = false, optional = false }) {
  asking ??= keyDialog(refused, optional).finally(() => {
    asking = null;
    showKeyButton();
  });
  return asking;
}

function forget() {
  localStorage.removeItem(STORED_AS);
  location.reload();
}

function keyDialog(refused, optional) {
  // A header can carry only these characters.
  const input = el("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autofocus: true,
  });
  const save = (event) => {
    event.preventDefault();
    localStorage.setItem(STORED_AS, input.value.trim());
    dialog.close();
  };
  const dialog = openDialog(
    optional ? "Change the key" : "This server needs a key",
    el(
      "form.stack",
      { onsubmit: save },
      refused &&
        el("p.problem", { role: "alert" }, "That key was not accepted. Check it and try again."),
      el(
        "p.hint",
        "Use the key that the server showed when it first started, or the one set in " +
          "TICKCONE_API_KEY. A read key lets you look but not change. It is kept in this browser.",
      ),
      field("API key", input),
      el(
        "div.buttons",
        optional && [button("Forget the key", forget), button("Cancel", () => dialog.close())],
        el("button.primary", "Continue"),
      ),
    ),
  );
  if (!optional) dialog.setAttribute("closedby", "none");
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}
