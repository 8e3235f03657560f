// How to start, shown while the watchlist is empty.
import { post } from "../api.js";
import { announceChange } from "../changes.js";
import { el } from "../dom.js";
import { button, whileBusy } from "../ui/controls.js";
import { reportingFailure } from "../ui/notices.js";
import { openImport } from "./import-dialog.js";

const SIMULATED = ["ALDER", "BIRCH", "CEDAR", "MAPLE", "ROWAN"];

async function simulate() {
  try {
    for (const [index, symbol] of SIMULATED.entries())
      await post("/simulations", { symbol, seed: index + 1 });
  } finally {
    announceChange();
  }
}

const way = (title, text, action) => el("div.stack", el("h3", title), el("p.hint", text), action);

export function welcome({ offline, provider }) {
  const simulator = button(
    "Make simulated tickers",
    () => reportingFailure(() => whileBusy(simulator, simulate)),
    "primary",
  );
  return [
    el("p.lead", "Nothing is tracked yet. There are three ways to start."),
    el(
      "div.stack.welcome",
      way(
        "Follow real prices",
        offline
          ? "This server is set to work offline, so it can't download prices until TICKCONE_OFFLINE is turned off."
          : `Type symbols such as AAPL, VOD.L or BTC-USD. Their prices come from ${provider}, and are refreshed every night.`,
        button("Type a symbol", () => document.getElementById("symbols").focus()),
      ),
      way(
        "Bring your own file",
        "Drop a CSV, spreadsheet, JSON or Parquet file on this page: daily prices from a broker or a website, or a list of symbols.",
        button("Choose a file", () => openImport()),
      ),
      way(
        "Look around first",
        "Five made-up companies with ten years of prices let you try every view. Remove them whenever you like.",
        simulator,
      ),
    ),
  ];
}
