// Today's holdings, replayed through bad times.
import { el } from "../dom.js";
import { day, percent } from "../format.js";
import { isRefusal } from "../ticker/question.js";
import { change } from "../ui/figures.js";
import { panel } from "../ui/panel.js";
import { csvLinks, numberColumn, table, textColumn } from "../ui/table.js";
import { money } from "./saved.js";

const worstOf = ({ gains }) => Object.entries(gains).sort((a, b) => a[1] - b[1])[0];

export function stressPanel(route, question) {
  async function load(read) {
    const path = question.path("stress");
    const report = await read(path, question.params).catch((error) => {
      if (!isRefusal(error)) throw error; // The first panel explains a refusal.
    });
    if (!report?.replays.length) return null;
    const { replays, currency, value } = report;
    const columns = [
      textColumn(
        "Stretch",
        (one) => [one.name, el("small", `${day(one.start)} to ${day(one.end)}`)],
        "wraps",
      ),
      numberColumn("Change", (one) => change(one.change, 1)),
      numberColumn(`In ${currency}`, (one) => money(one.gain, value)),
      numberColumn("Worst holding", (one) => {
        const [ticker, gain] = worstOf(one);
        return [ticker, el("small", money(gain, value))];
      }),
      numberColumn("Had prices", (one) => percent(one.covered)),
    ];
    return [
      table("Replays", columns, replays),
      replays.some((one) => one.estimated.length) &&
        el("p.hint", "A holding with no prices then is estimated from how it goes with the rest."),
      csvLinks(["By holding", path, question.params]),
    ];
  }
  const about = "What today's holdings would have done in their worst stretches, and in crashes.";
  return panel(route, { title: "Bad times, replayed", about, follows: question.controls, load });
}
