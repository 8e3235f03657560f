// Every alert, and how messages are getting through.
import { post } from "../api.js";
import { el } from "../dom.js";
import { count, plural, withReadableDates } from "../format.js";
import { button, whileBusy } from "../ui/controls.js";
import { badge } from "../ui/figures.js";
import { notify, reportingFailure } from "../ui/notices.js";
import { panel } from "../ui/panel.js";
import { allAlertsPanel } from "./list.js";

const named = ({ number, service }) => `Destination ${number} (${service})`;

async function sendTest() {
  const { destinations } = await post("/messages/test", "");
  const outcomes = destinations.map((one) => el("p", `${named(one)}: ${one.error ?? "sent."}`));
  notify(outcomes, { lasting: destinations.some(({ error }) => error) });
}

function destination(one) {
  const waiting = one.waiting ? `${plural(one.waiting, "message")} waiting` : "nothing waiting";
  return el(
    "li",
    one.error ? badge("Failing", "down") : badge("No failure", "muted"),
    el("span", `${named(one)}: ${waiting}. ${one.error ?? ""}`),
  );
}

const message = ({ created_at, title, body, delivered }) =>
  el(
    "li",
    el("strong", withReadableDates(title)),
    el("p", withReadableDates(body)),
    el(
      "p.hint",
      new Date(created_at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" }),
      delivered ? ` · Delivered to ${count(delivered)}` : " · Not delivered",
    ),
  );

async function delivery(read) {
  const { destinations, messages } = await read("/messages", { limit: 20 });
  const tester = button("Send a test message", () =>
    reportingFailure(() => whileBusy(tester, sendTest)),
  );
  const howTo = el(
    "p.note",
    "Nothing is sent yet. On the server, set ",
    el("code", "TICKCONE_NOTIFY"),
    " to one or more Apprise addresses, such as ",
    el("code", "ntfys://ntfy.sh/YOUR-TOPIC"),
    ", and restart it. Addresses are secrets, so they can't be set or seen here.",
  );
  return [
    destinations.length ? [el("ul.news", destinations.map(destination)), el("p", tester)] : howTo,
    messages.length > 0 &&
      el("details", el("summary", "Recent messages"), el("ul.messages", messages.map(message))),
  ];
}

export const view = (route) => [
  el("h1", "Alerts"),
  allAlertsPanel(route),
  panel(route, {
    title: "Delivery",
    about: "Alerts, the nightly briefing and a failed night are sent to each destination.",
    load: delivery,
  }),
];
