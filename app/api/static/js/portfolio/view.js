// A saved portfolio: what it holds, what it could lose, and what moves together.
import { portfolioConditions } from "../alerts/form.js";
import { alertsPanel } from "../alerts/list.js";
import { get } from "../api.js";
import { el } from "../dom.js";
import { redrawOnChange, redrawView } from "../route.js";
import { button, iconButton } from "../ui/controls.js";
import { reportingFailure } from "../ui/notices.js";
import { card } from "../ui/panel.js";
import { menu } from "../ui/settings.js";
import { editHoldings, holdingsForm, removePortfolio } from "./editing.js";
import { holdingsPanel } from "./holdings.js";
import { RiskQuestion, riskPanel } from "./risk.js";
import { stressPanel } from "./stress.js";
import { togetherPanels } from "./together.js";
import { backtestPanel, trustPanel } from "./trust.js";

export async function view(route) {
  const read = async () => (await get("/portfolios", {}, route.signal)).portfolios;
  const namesOf = (portfolios) => portfolios.map(({ name }) => name);
  const portfolios = await read();
  const names = namesOf(portfolios);
  redrawOnChange(route, names, () => read().then(namesOf));
  if (!names.length) {
    const about = "Save them once to see what you could lose, and which holding is the cause.";
    const form = card("Save your holdings", about, [], holdingsForm(route, { taken: names }));
    return [el("h1", "Portfolio"), form, togetherPanels(route)];
  }
  const options = names.map((name) => [name, name]);
  const chosen = menu(route, "name", "Show", options);
  chosen.node.addEventListener("setting", () => {
    route.set("trades", "");
    redrawView();
  });
  const [name, question] = [chosen.value, new RiskQuestion(route, chosen.value)];
  const saved = portfolios[names.indexOf(name)];
  // Read anew, since a split may have changed the quantities while the page was open.
  const edit = async () => editHoldings(route, await get(question.path()), names);
  const tools = [
    button("Edit", () => reportingFailure(edit)),
    iconButton("remove", "Remove this portfolio", () =>
      reportingFailure(() => removePortfolio(route, name)),
    ),
  ];
  const another = button("New portfolio", () => editHoldings(route, null, names));
  return [
    el(
      "div.spread",
      el("h1", names.length > 1 ? "Portfolio" : `Portfolio: ${name}`),
      el("div.controls", names.length > 1 && chosen.node, another),
    ),
    holdingsPanel(route, question, tools),
    riskPanel(route, question),
    alertsPanel(route, { portfolio: name }, portfolioConditions(saved)),
    stressPanel(route, question),
    trustPanel(route, question),
    backtestPanel(route, question, saved),
    togetherPanels(route, name),
  ];
}
