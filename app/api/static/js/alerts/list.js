// Alerts in a panel: all of them, or one ticker's or portfolio's with the form that sets more.
import { remove } from "../api.js";
import { el } from "../dom.js";
import { count, withReadableDates } from "../format.js";
import { portfolioLink, tickerLink } from "../route.js";
import { iconButton } from "../ui/controls.js";
import { badge } from "../ui/figures.js";
import { notify, reportingFailure } from "../ui/notices.js";
import { panel } from "../ui/panel.js";
import { empty } from "../ui/states.js";
import { csvLinks } from "../ui/table.js";
import { alertForm } from "./form.js";

const MOST_SHOWN = 500;

function line(alert, isLinked, reload) {
  const { id, ticker, portfolio, description, armed, note, status, last_message } = alert;
  const href = ticker ? tickerLink(ticker) : portfolioLink(portfolio);
  const drop = async () => {
    await remove(`/alerts/${id}`);
    notify(el("p", `Removed the alert: ${description}.`));
    reload();
  };
  return el(
    "li",
    armed ? badge("Armed", "up") : badge("Holds now", "notable"),
    el(
      "div",
      el("strong", isLinked ? el("a", { href }, description) : description),
      note && el("p", note),
      el("p.hint", withReadableDates(status)),
      last_message && el("p.hint", `Last message: ${withReadableDates(last_message)}`),
    ),
    iconButton("remove", `Remove alert ${id}`, () => reportingFailure(drop)),
  );
}

function list(alerts, isLinked, reload) {
  const lines = alerts.slice(-MOST_SHOWN).map((alert) => line(alert, isLinked, reload));
  const older = alerts.length - MOST_SHOWN;
  return [
    older > 0 && el("p.hint", `${count(older)} older ones are on their tickers' pages.`),
    el("ul.alerts", lines),
  ];
}

export function allAlertsPanel(route) {
  async function load(read, { reload }) {
    const { alerts } = await read("/alerts");
    if (alerts.length) return [list(alerts, true, reload), csvLinks(["Alerts", "/alerts"])];
    return empty("There are no alerts yet.", el("a", { href: "#/" }, "Go to the watchlist"));
  }

  const about =
    "Each fires once for a crossing, and re-arms when its condition ends. Set them on a ticker's or a portfolio's page.";
  return panel(route, { title: "Your alerts", about, load });
}

/** `subject` is {ticker} or {portfolio}. */
export function alertsPanel(route, subject, conditions) {
  let form;

  async function load(read, { reload }) {
    const query = { tickers: subject.ticker, portfolio: subject.portfolio };
    const { alerts, destinations } = await read("/alerts", query);
    form ??= alertForm(subject, conditions, reload);
    const undelivered = el(
      "p.hint",
      "Alerts show in the briefing. To get them by mail or on your phone, ",
      el("a", { href: "#/alerts" }, "set up delivery"),
      ".",
    );
    return [form, alerts.length > 0 && list(alerts, false, reload), !destinations && undelivered];
  }

  return panel(route, { title: "Alerts", load });
}
