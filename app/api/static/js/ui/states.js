// What stands in for content: loading, nothing to show, or a failure.
import { announceChange } from "../changes.js";
import { el, whenInView } from "../dom.js";
import { askForKey, storedKey } from "../key.js";
import { button } from "./controls.js";
import { explained } from "./remedies.js";

export const loading = () => el("p.loading", { role: "status" }, "Loading…");
export const empty = (text, action) => el("div.empty.stack.tight", el("p", text), action);

/** `controls` are as `explained` takes them. */
export function problem(error, retry, controls) {
  if (error.status === 403 && storedKey()) {
    return el(
      "div.note.stack.tight",
      { role: "alert" },
      el("p", "Your key lets you look but not make changes. Nothing was changed."),
      button("Use the full key", () => askForKey({ optional: true })),
    );
  }
  // What failed here has most likely failed in the other panels too.
  const retryAll = () => {
    retry();
    announceChange();
  };
  const box = el(
    "div.problem.stack.tight",
    { role: "alert" },
    el("p", explained(error.advice ?? error.message, controls)),
    retry && button("Try again", retryAll),
  );
  // A failed job that is seen here needs no notice as well.
  if (error.onSeen) whenInView(box, () => document.hidden || error.onSeen());
  return box;
}
