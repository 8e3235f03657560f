// Importing a file of prices, a list of symbols or report dates.
import { post, tickerPath } from "../api.js";
import { announceChange } from "../changes.js";
import { el, fill } from "../dom.js";
import { oweOutcome } from "../jobs.js";
import { button, field, select, whileBusy } from "../ui/controls.js";
import { openDialog, showDialog } from "../ui/dialog.js";
import { showOutcome } from "../ui/notices.js";
import { problem } from "../ui/states.js";
import { seemsAList, symbolIn } from "./chosen-file.js";
import { datesReport, importReport } from "./import-report.js";

const DETECT = ["", "Work it out"];
const REPORTS_OPTIONS = ["date_order", "encoding"];
const REPORTS_LAYOUT =
  "It needs the columns ticker and date, as in AAPL,2025-01-30. A third, timing, may say before_open or after_close.";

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
  guessHint = el("p.hint", { hidden: true }, "That is the file's name. Change it if it is no ticker.");
  symbolField = el("div.stack.tight", field("Ticker", this.symbol), this.guessHint);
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
  submit = el("button.primary", "Import");
  // The fields that the user has set since the last file was stored. A new file leaves them be.
  typed = new Set();

  constructor(kind) {
    this.kind.value = kind ?? "prices";
    if (kind) this.typed.add(this.kind);
    for (const [name, [, input]] of Object.entries(this.options)) input.name = name;
    this.kind.addEventListener("change", () => this.kindChosen());
    this.kindChosen();
    const onsubmit = (event) => {
      event.preventDefault();
      this.send();
    };
    const form = el(
      "form.stack",
      { onsubmit, oninput: ({ target }) => this.edited(target) },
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

  edited(input) {
    this.typed.add(input);
    if (input === this.symbol) this.guessHint.hidden = true;
    // An offer to replace holds only for the ticker and the reading that were refused.
    for (const offer of this.outcome.querySelectorAll("message-remedies")) offer.remove();
  }

  /** What settled the last file must not be applied to this one. */
  fileChosen() {
    const [file] = this.file.files;
    const isTyped = (input) => this.typed.has(input) && input.value.trim();
    if (!isTyped(this.symbol)) {
      this.symbol.value = symbolIn(file?.name ?? "");
      this.guessHint.hidden = !this.symbol.value;
    }
    for (const [, input] of Object.values(this.options)) if (!isTyped(input)) input.value = "";
    fill(this.outcome);
    this.guessing = file && this.guessKind(file);
  }

  async guessKind(file) {
    const isList = await seemsAList(file).catch(() => false);
    if (this.typed.has(this.kind) || file !== this.file.files[0]) return;
    this.kind.value = isList ? "list" : "prices";
    this.kindChosen();
  }

  /** `answers` are the options of the remedies that were chosen. */
  send(answers = {}) {
    return whileBusy(this.submit, async () => {
      await this.guessing;
      const [file] = this.file.files;
      // The answer is the only record of how the import went.
      const sending = new AbortController();
      addEventListener("beforeunload", (event) => event.preventDefault(), sending);
      for (const [, input] of Object.values(this.options)) this.typed.delete(input);
      fill(this.outcome, el("p.note", `Reading ${file.name}…`));
      const controls = this.controls(answers);
      try {
        const senders = { prices: this.sendPrices, list: this.sendList, reports: this.sendReports };
        const report = await senders[this.kind.value].call(this, file, answers, controls);
        this.typed.delete(this.symbol);
        if (report) this.dismissNotice = showOutcome(this.outcome, `${file.name}:`, report);
        announceChange();
      } catch (error) {
        const refusal = problem(error, null, controls);
        this.dismissNotice = showOutcome(this.outcome, `${file.name} was not imported.`, refusal);
        if (error.code === "no_ticker") this.symbol.focus();
      } finally {
        sending.abort();
      }
    });
  }

  async sendList(file) {
    oweOutcome((await post("/tickers", file)).id);
    this.dialog.close();
  }

  async sendReports(file) {
    return datesReport(await post("/reports", file, this.chosenOptions()), this.dialog);
  }

  async sendPrices(file, answers, controls) {
    const symbol = this.symbol.value.trim();
    const path = symbol ? tickerPath(symbol, "prices") : "/prices";
    const answer = await post(path, file, { ...this.chosenOptions(), ...answers });
    const report = symbol ? { tickers: [answer], skipped: [] } : answer;
    return importReport(report, this.dialog, controls);
  }

  /** How to follow each remedy, also from a notice once the dialog has closed. */
  controls(answers) {
    const inDialog = (follow) => (options) => {
      this.dismissNotice?.();
      if (!this.dialog.open) showDialog(this.dialog);
      form = this;
      return follow(options);
    };
    const again = (options) => this.send({ ...answers, ...options });
    const settle = (name, input) => (options) => {
      this.more.open = true;
      if (options[name] === null) return input.focus();
      input.value = options[name];
      return this.send();
    };
    const readAs = (kind) => () => {
      this.kind.value = kind;
      this.kindChosen();
      return this.send();
    };
    const ways = [
      ...["replace", "skip_conflicts", "screen"].map((name) => [name, again]),
      ...Object.entries(this.options).map(([name, [, input]]) => [name, settle(name, input)]),
      ["POST /tickers", readAs("list")],
      ["POST /prices", readAs("prices")],
      ["POST /tickers/{sym}/prices", () => this.symbol.focus()],
    ];
    return Object.fromEntries(ways.map(([name, follow]) => [name, inDialog(follow)]));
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

export const openImportOf = (kind) => (form = new ImportForm(kind));

export const importDatesButton = (kind) =>
  button("Import report dates", () => openImportOf("reports"), kind);
