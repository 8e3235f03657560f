// The calls that remedies name, and what the page does for each. Any other gets no button.
import { addSymbols } from "./actions.js";
import { get, post } from "./api.js";
import { announceChange } from "./changes.js";
import { el, fill, whenInView } from "./dom.js";
import { resultOf } from "./jobs.js";
import { button, whileBusy } from "./ui/controls.js";
import { reportingFailure } from "./ui/notices.js";
import { offerCall, remedyButton } from "./ui/remedies.js";
import { openImportOf } from "./watchlist/import-dialog.js";

const MOST_MATCHES = 3;

function offerJob(call, start) {
  offerCall(call, (remedy) =>
    remedyButton(remedy, () =>
      reportingFailure(async () => {
        await resultOf(await start(remedy.options));
        announceChange();
      }),
    ),
  );
}

function addButton({ ticker, name, exchange }) {
  const label = `Add ${ticker} (${[name, exchange].filter(Boolean).join(", ")})`;
  const add = () => reportingFailure(() => whileBusy(control, () => addSymbols(ticker)));
  const control = button(label, add, "remedy");
  return control;
}

/** Searches only once it is in view, since a list can have hundreds of mistakes. */
function matchesFor({ options: { q } }) {
  const node = el("span.row", el("span.muted", "Searching…"));
  whenInView(node, async () => {
    const found = await get("/search", { q }).then(
      ({ matches }) => matches.slice(0, MOST_MATCHES).map(addButton),
      (error) => [el("span.muted", `No suggestions: ${error.message}`)],
    );
    fill(node, found.length ? found : el("span.muted", `No name matches ${q}.`));
  });
  return node;
}

export function offerCalls() {
  offerCall("GET /search", matchesFor);
  offerCall("POST /reports", (remedy) => remedyButton(remedy, () => openImportOf("reports")));
  offerJob("POST /models", (options) => post("/models", options));
  offerJob("POST /factors/refresh", (options) => post("/factors/refresh", "", options));
}
