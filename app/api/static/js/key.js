// The API key, kept in this browser.
import { announceChange } from "./changes.js";
import { el, fill } from "./dom.js";
import { button, field, whileBusy } from "./ui/controls.js";
import { openDialog } from "./ui/dialog.js";

const STORED_AS = "tickcone-key";
const REFUSED = "That key was not accepted. Check it and try again.";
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

/** Why the key can't be kept, or nothing. Until it is known to work, the stored one stays. */
async function faultOf(key) {
  const headers = { Authorization: `Bearer ${key}` };
  const { ok, status } = await fetch("./activity", { headers }).catch(() => ({}));
  if (status === 401) return REFUSED;
  return ok ? null : "The key can't be checked, since the server doesn't answer. Try again.";
}

function keyDialog(refused, optional) {
  // A header can carry only these characters.
  const input = el("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autofocus: true,
  });
  const [outcome, submit] = [el("div"), el("button.primary", "Continue")];
  const complain = (fault) => fill(outcome, el("p.problem", { role: "alert" }, fault));
  if (refused) complain(REFUSED);

  async function save() {
    const key = input.value.trim();
    const fault = await faultOf(key);
    if (!dialog.open) return;
    if (fault) {
      complain(fault);
      return input.select();
    }
    localStorage.setItem(STORED_AS, key);
    dialog.close();
    if (optional) announceChange();
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, save);
  };
  const dialog = openDialog(
    optional ? "Change the key" : "This server needs a key",
    el(
      "form.stack",
      { onsubmit },
      outcome,
      el(
        "p.hint",
        "Use the key that the server showed when it first started, or the one set in " +
          "TICKCONE_API_KEY. A read key lets you look but not change. It is kept in this browser.",
      ),
      field("API key", input),
      el(
        "div.buttons",
        optional && [button("Forget the key", forget), button("Cancel", () => dialog.close())],
        submit,
      ),
    ),
  );
  if (!optional) dialog.setAttribute("closedby", "none");
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}
