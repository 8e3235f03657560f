// Saving a portfolio from typed holdings or a broker's file, and removing one.
import { post, remove } from "../api.js";
import { el } from "../dom.js";
import { oweOutcome } from "../jobs.js";
import { redrawView } from "../route.js";
import { button, field, whileBusy } from "../ui/controls.js";
import { confirmed, openDialog } from "../ui/dialog.js";
import { notify, showOutcome } from "../ui/notices.js";
import { explained } from "../ui/remedies.js";
import { problem } from "../ui/states.js";
import { portfolioPath } from "./saved.js";

const HOW =
  "Type shares, amounts or percentages, or choose your broker's export of positions. " +
  "Missing prices are downloaded, and account numbers are not stored.";

/** 1.234 could be read as a thousand, and 1.2340 can't. */
const unambiguous = (number) => String(Number(number.toPrecision(12))).replace(/\.\d{3}$/, "$&0");

function asText({ holdings, cash, excluded, currency }) {
  const amount = (ticker) => {
    const { value } = excluded.find((one) => one.ticker === ticker);
    return value === null ? ticker : `${ticker} ${value.toFixed(2)} ${currency}`;
  };
  return [
    ...holdings.map(({ ticker, quantity }) =>
      quantity === null ? amount(ticker) : `${unambiguous(quantity)} ${ticker}`,
    ),
    ...Object.entries(cash).map(([unit, sum]) => `cash ${sum.toFixed(2)} ${unit}`),
  ].join("\n");
}

/** `saved` is the portfolio to change, if any, and `taken` the names of all that exist. */
export function holdingsForm(route, { saved, taken, close }) {
  const name = el("input", {
    required: true,
    maxlength: 40,
    value: saved?.name ?? (taken.length ? "" : "Main"),
  });
  const currency = el("input", { size: 9, placeholder: "Automatic", value: saved?.currency });
  const typed = el("textarea", { placeholder: "10 AAPL, KO $6000, cash 500", spellcheck: "false" });
  typed.value = saved ? asText(saved) : "";
  const file = el("input", { type: "file" });
  const total = el("input", { name: "value", inputmode: "numeric", size: 9, placeholder: "10000" });
  const [submit, outcome] = [el("button.primary", "Save"), el("div")];

  async function save(options) {
    const [chosen, called] = [file.files[0], name.value.trim()];
    if (called !== saved?.name && taken.includes(called)) {
      throw new Error(`There is a portfolio called ${called} already. Choose another name.`);
    }
    if (called.includes("/")) throw new Error("A name can't hold a slash. Leave it out.");
    const params = { currency: currency.value.trim(), value: total.value, keep_uncovered: !chosen };
    Object.assign(params, options);
    const report = await post(portfolioPath(called, "holdings"), chosen ?? typed.value, params);
    close?.();
    const notes = report.notes.slice(0, 3).map((note) => el("p.hint", explained(note)));
    notify([el("p", `${report.name} was saved.`), notes], { lasting: notes.length > 0 });
    route.set("name", report.name);
    redrawView();
    if (report.job) oweOutcome(report.job);
  }

  const send = (options) =>
    whileBusy(submit, () => save(options)).catch((error) =>
      showOutcome(outcome, `${name.value} was not saved.`, problem(error, null, { decimal: send })),
    );
  const onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  return el(
    "form.stack",
    { onsubmit },
    el("p.hint", HOW),
    field("Holdings", typed),
    field("Or a broker's file, in their place", file),
    el(
      "div.controls",
      !saved && field("Name", name, "wide"),
      field("Currency", currency),
      field("Percentages are of", total),
    ),
    outcome,
    el("div.buttons", close && button("Cancel", close), submit),
  );
}

export function editHoldings(route, saved, taken) {
  const form = holdingsForm(route, { saved, taken, close: () => dialog.close() });
  const dialog = openDialog(saved ? `Holdings of ${saved.name}` : "New portfolio", form);
}

export async function removePortfolio(route, name) {
  const consequence = "Its holdings are deleted. Its tickers and its track record stay.";
  if (!(await confirmed(`Remove ${name}?`, consequence, "Remove"))) return;
  await remove(portfolioPath(name));
  notify(el("p", `${name} was removed.`));
  route.set("name", "");
  redrawView();
}
