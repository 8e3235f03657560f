// How past forecasts turned out, live and backtested apart.
import { get } from "../api.js";
import { el } from "../dom.js";
import { backtestForm } from "./backtest-form.js";
import { backtestPanel } from "./backtests.js";
import { livePanel, simulatedPanel } from "./live.js";

export async function view(route) {
  const { tickers } = await get("/tickers", {}, route.signal);
  return [
    el("h1", "Record"),
    livePanel(route),
    tickers.some(({ simulated }) => simulated) && simulatedPanel(route),
    backtestPanel(route),
    backtestForm(route, tickers),
  ];
}
