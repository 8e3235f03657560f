// Importing a file of prices, a list of symbols or report dates.
import { awaitDownloads } from "../actions.js";
import { post, tickerPath } from "../api.js";
import { announceChange } from "../changes.js";
import { el, fill } from "../dom.js";
import { button, field, select, whileBusy } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { reportingFailure } from "../ui/notices.js";
import { problem } from "../ui/states.js";
import { datesReport, importReport, lessRemedy } from "./import-report.js";

const DETECT = ["", "Work it out"];
const REPORTS_OPTIONS = ["date_order", "encoding"];
const CONFLICT_ANSWERS = {
  skip_conflicts: ["Import only the others"],
  replace: ["Replace the stored prices", "danger"],
};
const REPORTS_LAYOUT =
  "It needs the columns ticker and date, as in AAPL,2025-01-30. A third, timing, may say before_open or after_close.";

/** AAPL.csv names its ticker; prices.csv does not. */
const symbolIn = (fileName) =>
  fileName.match(/^(\^?[A-Z0-9][A-Z0-9.=&-]{0,11})\.(csv|tsv|txt|xlsx?|ods|jsonl?|parquet)$/)?.[1] ??
  "";

/** By the API's name for each: [label, input]. */
const readingOptions = () => ({
  date_order: [
    "Order of dates",
    select([DETECT, ["dmy", "Day first"], ["mdy", "Month first"], ["ymd", "Year first"]]),
  ],
  decimal: [
    "Decimal mark",
    select([DETECT, ["point", "Point: 1,234.5"], ["comma", "Comma: 1.234,5"]]),
  ],
  encoding: ["Text encoding", el("input", { placeholder: "cp1251 or shift_jis" })],
  timezone: ["Exchange's time zone", el("input", { placeholder: "America/New_York" })],
  currency: ["Currency", el("input", { placeholder: "USD, or GBp for pence" })],
});

class ImportForm {
  file = el("input", { type: "file", required: true, onchange: () => this.fileChosen() });
  kind = select([
    ["prices", "Daily prices"],
    ["list", "A list of symbols to download"],
    ["reports", "Report dates"],
  ]);
  symbol = el("input", {
    placeholder: "Leave empty if the file names its tickers",
    spellcheck: "false",
  });
  symbolField = field("Ticker", this.symbol);
  layout = el("p.hint", REPORTS_LAYOUT);
  options = readingOptions();
  more = el(
    "details",
    el("summary", "How to read the file"),
    el(
      "div.controls",
      Object.values(this.options).map((option) => field(...option, "wide")),
    ),
  );
  outcome = el("div.stack", { role: "status" });
  offers = el("div.buttons");
  submit = el("button.primary", "Import");

  constructor(kind = "prices") {
    this.kind.value = kind;
    this.kind.addEventListener("change", () => this.kindChosen());
    this.kindChosen();
    const onsubmit = (event) => {
      event.preventDefault();
      this.send();
    };
    const form = el(
      "form.stack",
      // The offer to replace holds only for the ticker and reading that were refused.
      { onsubmit, oninput: () => this.offers.remove() },
      field("File (CSV, spreadsheet, JSON or Parquet)", this.file),
      field("It holds", this.kind),
      this.symbolField,
      this.layout,
      this.more,
      this.outcome,
      el(
        "div.buttons",
        button("Close", () => this.dialog.close()),
        this.submit,
      ),
    );
    this.dialog = openDialog("Import a file", form);
  }

  kindChosen() {
    const kind = this.kind.value;
    this.symbolField.hidden = kind !== "prices";
    this.layout.hidden = kind !== "reports";
    this.more.hidden = kind === "list";
    for (const [name, [, input]] of Object.entries(this.options)) {
      input.parentElement.hidden = kind === "reports" && !REPORTS_OPTIONS.includes(name);
    }
  }

  chosenOptions() {
    const shown = Object.entries(this.options).filter(
      ([, [, input]]) => !input.parentElement.hidden,
    );
    return Object.fromEntries(shown.map(([name, [, input]]) => [name, input.value.trim()]));
  }

  /** What was said of the last file must not be applied to this one. */
  fileChosen() {
    const { name = "" } = this.file.files[0] ?? {};
    if (this.sent || !this.symbol.value || this.symbol.value === this.guess) {
      this.symbol.value = this.guess = symbolIn(name);
    }
    if (this.sent) for (const [, input] of Object.values(this.options)) input.value = "";
    this.sent = false;
    fill(this.outcome);
  }

  /** `answers` are the options that settle a conflict. */
  send(answers = {}) {
    return whileBusy(this.submit, async () => {
      const [file] = this.file.files;
      this.sent = true;
      fill(this.outcome, el("p.note", `Reading ${file.name}…`));
      try {
        const senders = { prices: this.sendPrices, list: this.sendList, reports: this.sendReports };
        await senders[this.kind.value].call(this, file, answers);
      } catch (error) {
        this.explain(error, answers);
      }
    });
  }

  async sendList(file) {
    const job = await post("/tickers", file);
    this.dialog.close();
    reportingFailure(() => awaitDownloads(job));
  }

  async sendReports(file) {
    fill(
      this.outcome,
      datesReport(await post("/reports", file, this.chosenOptions()), this.dialog),
    );
    announceChange();
  }

  async sendPrices(file, answers) {
    const symbol = this.symbol.value.trim();
    const path = symbol ? tickerPath(symbol, "prices") : "/prices";
    const answer = await post(path, file, { ...this.chosenOptions(), ...answers });
    fill(
      this.outcome,
      importReport(symbol ? { tickers: [answer], skipped: [] } : answer, this.dialog),
    );
    announceChange();
  }

  /** The API's messages name its options; this leads to the field or button that sets each. */
  explain(error, answers) {
    const box = problem(error);
    fill(this.outcome, box);
    const [, unsettled] =
      Object.entries(this.options).find(([name]) => error.message.includes(`${name}=`)) ?? [];
    const offers = Object.entries(CONFLICT_ANSWERS)
      .filter(([name]) => error.status === 409 && error.message.includes(`${name}=true`))
      .map(([name, [text, kind]]) =>
        button(text, () => this.send({ ...answers, [name]: true }), kind),
      );
    if (offers.length) {
      fill(this.offers, offers);
      fill(box, el("p", lessRemedy(error.message)), this.offers);
    } else if (unsettled) {
      box.append(el("strong", `Set “${unsettled[0]}” above, then import again.`));
      this.more.open = true;
      unsettled[1].focus();
    } else if (error.message.includes("--ticker")) {
      fill(
        box,
        "The file doesn't say whose prices it holds. Type the ticker above, then import again.",
      );
      this.symbol.focus();
    }
  }
}

let form;

export function openImport(files) {
  if (!form?.dialog.open) form = new ImportForm();
  if (!files) return;
  const first = new DataTransfer();
  first.items.add(files[0]);
  form.file.files = first.files;
  form.fileChosen();
  if (files.length > 1)
    fill(form.outcome, el("p.note", "Files are imported one at a time. This is the first."));
}

export const importDatesButton = (kind) =>
  button("Import report dates", () => (form = new ImportForm("reports")), kind);

export function acceptDroppedFiles(signal) {
  const listen = (type, dropping, then) => {
    const listener = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", dropping);
      then?.(event.dataTransfer.files);
    };
    addEventListener(type, listener, { signal });
  };
  listen("dragover", true);
  listen("dragleave", false);
  listen("drop", false, openImport);
}
