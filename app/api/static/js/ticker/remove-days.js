// Removing wrong days from a ticker's prices.
import { address, get, remove, tickerPath } from "../api.js";
import { announceChange } from "../changes.js";
import { el, fill } from "../dom.js";
import { day, plural, price } from "../format.js";
import { button, field, whileBusy } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { notify, showOutcome } from "../ui/notices.js";
import { problem } from "../ui/states.js";

const closing = ({ date, close }) => `${day(date)} at ${price(close)}`;

function describe(prices) {
  if (!prices.length) return "No prices are stored for those days.";
  const last = prices.length > 1 ? ` to ${closing(prices.at(-1))}` : "";
  return `This removes ${plural(prices.length, "day")}: ${closing(prices[0])}${last}.`;
}

export function openRemoveDays({ ticker: symbol, first_date, last_date, provider }) {
  const path = tickerPath(symbol, "prices");
  const dateInput = () =>
    el("input", { type: "date", required: true, min: first_date, max: last_date });
  const [first, last] = [dateInput(), dateInput()];
  const period = () => ({ start: first.value, end: last.value });
  const outcome = el("div", { role: "status" });
  const submit = el("button.danger", "Remove these days");

  async function preview() {
    if (first.validity.valid && !last.value) last.value = first.value;
    if (!first.validity.valid || !last.validity.valid) return fill(outcome);
    const asked = address(path, period());
    const said = await get(asked).then(({ prices }) => el("p.note", describe(prices)), problem);
    if (asked === address(path, period())) fill(outcome, said);
  }

  async function send() {
    try {
      const { removed } = await (await remove(address(path, period()))).json();
      dialog.close();
      notify(el("p", `${symbol}: ${plural(removed, "day")} removed.`));
      announceChange();
    } catch (error) {
      showOutcome(outcome, `No days were removed from ${symbol}.`, problem(error));
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, send);
  };
  const dialog = openDialog(
    `Remove days from ${symbol}`,
    el(
      "form.stack",
      { onsubmit, onchange: preview },
      el("div.controls", field("First day", first), field("Last day", last)),
      el(
        "p.hint",
        provider && `A refresh brings a day back only if ${provider} has changed its close. `,
        "Importing a file that has these days restores them.",
      ),
      outcome,
      el(
        "div.buttons",
        button("Cancel", () => dialog.close()),
        submit,
      ),
    ),
  );
}
