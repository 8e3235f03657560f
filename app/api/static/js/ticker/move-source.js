// Moving a ticker to another provider.
import { refreshTicker } from "../actions.js";
import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { button, field, select, whileBusy } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { problem } from "../ui/states.js";

export async function openMoveSource({ ticker: symbol, source }) {
  const { providers } = await get("/health");
  const others = Object.entries(providers).filter(([name]) => name !== source);
  const chosen = select(others);
  const replace = el("input", { type: "checkbox" });
  const outcome = el("div", { role: "status" });
  const submit = el("button.primary", "Move");

  async function send() {
    fill(outcome);
    try {
      const options = { source: chosen.value, replace: replace.checked || null };
      await refreshTicker(symbol, options);
      dialog.close();
    } catch (error) {
      fill(outcome, problem(error, null, { replace: overwrite }));
    }
  }

  function overwrite() {
    replace.checked = true;
    replace.form.requestSubmit();
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, send);
  };
  const choices = [
    el("p", "Its history is downloaded anew, and it moves only if the prices agree."),
    field("Provider", chosen),
    el("label", replace, " Overwrite the stored prices where they differ"),
  ];
  const dialog = openDialog(
    `Change the source of ${symbol}`,
    el(
      "form.stack",
      { onsubmit },
      others.length ? choices : el("p", "No other provider is set up. See docs/settings.md."),
      outcome,
      el(
        "div.buttons",
        button("Cancel", () => dialog.close()),
        others.length > 0 && submit,
      ),
    ),
  );
}
