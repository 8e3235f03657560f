// Shows the view that the address names.
import { announceChange } from "./changes.js";
import { el, fill } from "./dom.js";
import { checkJobsNow, watchServer } from "./jobs.js";
import { askForKey, showKeyButton } from "./key.js";
import { tellOutcome } from "./outcomes.js";
import { offerCalls } from "./remedy-calls.js";
import { Route, redrawView } from "./route.js";
import { jobTray } from "./ui/job-tray.js";
import { showKeptNotices } from "./ui/notices.js";
import { empty, loading, problem } from "./ui/states.js";

const VIEWS = ["watchlist", "ticker", "portfolio", "alerts", "record"];
const LONG_AWAY_MS = 10 * 60_000;
const main = document.querySelector("main");
let current;

async function content(route, name) {
  if (!VIEWS.includes(name)) {
    return empty("There is no such page.", el("a", { href: "#/" }, "Go to the watchlist"));
  }
  try {
    return await (await import(`./${name}/view.js`)).view(route);
  } catch (error) {
    return problem(error, redrawView);
  }
}

async function show() {
  const previous = current;
  previous?.leave();
  const route = (current = new Route());
  const name = route.parts[0] ?? "watchlist";
  for (const link of document.querySelectorAll("[data-views]")) {
    link.ariaCurrent = link.dataset.views.split(" ").includes(name) ? "page" : null;
  }
  // Between a ticker's tabs the heading stays, and the focus with it.
  const samePage = String(previous?.parts.slice(0, 2)) === String(route.parts.slice(0, 2));
  if (!samePage) {
    fill(main, loading());
    scrollTo(0, 0);
    if (previous) main.focus({ preventScroll: true });
  }
  const nodes = await content(route, name);
  if (route.signal.aborted) return;
  fill(main, el("div.stack", nodes));
  document.title = [main.querySelector("h1")?.textContent, "tickcone"].filter(Boolean).join(" · ");
}

// A tab left open overnight must show this morning's prices.
let hiddenAt = Date.now();
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = Date.now();
  else if (Date.now() - hiddenAt > LONG_AWAY_MS) announceChange();
  else checkJobsNow();
});

document.getElementById("skip").addEventListener("click", () => main.focus());
document.getElementById("key").addEventListener("click", () => askForKey({ optional: true }));
addEventListener("hashchange", show);
addEventListener("focus", checkJobsNow);
offerCalls();
showKeptNotices();
showKeyButton();
watchServer(jobTray(document.getElementById("tray")), tellOutcome);
show();
