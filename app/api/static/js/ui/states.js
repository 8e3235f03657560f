// What stands in for content: loading, nothing to show, or a failure.
import { el } from "../dom.js";
import { askForKey, storedKey } from "../key.js";
import { button } from "./controls.js";

export const loading = () => el("p.loading", { role: "status" }, "Loading…");
export const empty = (text, action) => el("div.empty.stack.tight", el("p", text), action);

export function problem(error, retry) {
  if (error.status === 403 && storedKey()) {
    return el(
      "div.note.stack.tight",
      { role: "alert" },
      el("p", "Your key lets you look but not make changes. Nothing was changed."),
      button("Use the full key", () => askForKey({ optional: true })),
    );
  }
  return el(
    "div.problem.stack.tight",
    { role: "alert" },
    el("p", error.message),
    retry && button("Try again", retry),
  );
}
