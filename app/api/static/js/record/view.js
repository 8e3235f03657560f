// How past forecasts turned out, live and backtested apart.
import { get } from "../api.js";
import { el } from "../dom.js";
import { redrawOnChange } from "../route.js";
import { backtestForm, canBeTested } from "./backtest-form.js";
import { backtestPanel } from "./backtests.js";
import { livePanel, simulatedPanel } from "./live.js";

export async function view(route) {
  const read = async () => (await get("/tickers", {}, route.signal)).tickers;
  const tickers = await read();
  redrawOnChange(route, canBeTested(tickers), () => read().then(canBeTested));
  return [
    el("h1", "Record"),
    livePanel(route),
    tickers.some(({ simulated }) => simulated) && simulatedPanel(route),
    backtestPanel(route),
    backtestForm(route, tickers),
  ];
}
