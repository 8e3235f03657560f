// Tries each source of data, and shows what works.
import { post } from "../api.js";
import { el, fill } from "../dom.js";
import { button } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { loading, problem } from "../ui/states.js";

const STATES = { works: "Works", failed: "Failed", not_set_up: "Not set up" };

const finding = ({ source, gives, state, detail }) =>
  el(
    state === "failed" ? "li.problem" : "li",
    el("p", el("strong", `${source}, ${gives}: `), STATES[state]),
    el("p.hint", detail),
  );

export async function openCheck() {
  const findings = el("div", { "aria-live": "polite" }, loading());
  const dialog = openDialog(
    "Sources of data",
    el("p.hint", "Each is asked once, and nothing is stored. It can take a minute."),
    findings,
    el(
      "div.buttons",
      button("Close", () => dialog.close()),
    ),
  );
  try {
    const { checks } = await post("/check");
    fill(findings, el("ul.stack.tight.findings", checks.map(finding)));
  } catch (error) {
    fill(findings, problem(error));
  }
}
