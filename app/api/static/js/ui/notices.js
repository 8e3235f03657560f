// The outcomes of actions, in the corner of the page.
import { el } from "../dom.js";
import { iconButton } from "./controls.js";
import { problem } from "./states.js";

const GOOD_NEWS_MS = 6000;
const MOST_SHOWN = 3;

/** With `lasting` it stays until it is dismissed. */
export function notify(content, { lasting = false } = {}) {
  const notices = document.getElementById("notices");
  const dismiss = iconButton("close", "Dismiss", () => slip.remove());
  dismiss.removeAttribute("id");
  const slip = el("div.slip", el("div.stack.tight", content), dismiss);
  notices.append(slip);
  if (notices.children.length > MOST_SHOWN) notices.firstChild.remove();
  if (!lasting) setTimeout(() => slip.remove(), GOOD_NEWS_MS);
}

export async function reportingFailure(action) {
  try {
    await action();
  } catch (error) {
    notify(problem(error), { lasting: true });
  }
}
