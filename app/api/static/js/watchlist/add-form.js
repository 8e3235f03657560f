// Adding symbols by typing or pasting them.
import { post } from "../api.js";
import { el } from "../dom.js";
import { oweOutcome } from "../jobs.js";
import { button } from "../ui/controls.js";
import { reportingFailure } from "../ui/notices.js";
import { openImport } from "./import-dialog.js";
import { suggestions } from "./suggestions.js";

export function addForm() {
  // A text area, since a one-line field would run a pasted list together.
  const symbols = el("textarea", {
    id: "symbols",
    rows: 1,
    required: true,
    placeholder: "AAPL, BTC-USD, or a name",
    "aria-label": "Symbols to add",
    autocapitalize: "characters",
    spellcheck: "false",
  });
  const popup = suggestions(symbols);
  symbols.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.defaultPrevented) return;
    event.preventDefault();
    symbols.form.requestSubmit();
  });
  const onsubmit = (event) => {
    event.preventDefault();
    reportingFailure(async () => {
      const typed = symbols.value;
      oweOutcome((await post("/tickers", typed)).id);
      if (symbols.value === typed) symbols.value = "";
    });
  };
  const importButton = button("Import a file", () => openImport());
  const add = el("button.primary", "Add");
  return el("form.row.adder", { onsubmit }, symbols, popup, add, importButton);
}
