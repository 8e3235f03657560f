// The outcomes of actions, in the corner of the page. None goes before it has been seen.
import { el, fill } from "../dom.js";
import { count } from "../format.js";
import { editUnseen, unseen } from "../unseen.js";
import { button, iconButton } from "./controls.js";
import { problem } from "./states.js";

const GOOD_NEWS_SECONDS = 6;
const notices = document.getElementById("notices");
// By its text: {slip, whenSeen}.
const shown = new Map();
const dismissAll = button("", () => [...shown.keys()].forEach(dismiss));
const header = el("p.slip.all-notices", { hidden: true }, dismissAll);
notices.before(header);

function updateHeader() {
  header.hidden = shown.size < 2;
  dismissAll.textContent = `Dismiss all ${count(shown.size)} notices`;
}

function dismiss(text) {
  const { slip, whenSeen = [] } = shown.get(text) ?? {};
  const hadFocus = [slip, header].some((node) => node?.contains(document.activeElement));
  slip?.remove();
  shown.delete(text);
  updateHeader();
  whenSeen.forEach((seen) => seen?.());
  if (!hadFocus) return;
  const next = notices.querySelector(".slip > button") ?? document.querySelector("main");
  next.focus({ preventScroll: true });
}

/** Its time runs only while it can be read, and nobody is using it. */
function dismissOnceSeen(slip, text) {
  let seconds = 0;
  const timer = setInterval(() => {
    if (!slip.isConnected) return clearInterval(timer);
    const { top, left, width, height } = slip.getBoundingClientRect();
    const isOnTop = slip.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    if (!document.hidden && isOnTop && !slip.matches(":hover, :focus-within")) seconds++;
    if (seconds >= GOOD_NEWS_SECONDS) dismiss(text);
  }, 1000);
}

/**
 * With `lasting` it stays until it is dismissed. It takes the place of one that says the same.
 * Gives the function that dismisses it.
 */
export function notify(content, { lasting = false, onSeen } = {}) {
  const body = el("div.stack.tight", content);
  const text = body.textContent;
  const close = iconButton("close", "Dismiss", () => dismiss(text));
  close.removeAttribute("id");
  const [slip, same] = [el("div.slip", body, close), shown.get(text)];
  same?.slip.remove();
  shown.set(text, { slip, whenSeen: [...(same?.whenSeen ?? []), onSeen] });
  notices.prepend(slip);
  notices.scrollTop = 0;
  updateHeader();
  if (!lasting) dismissOnceSeen(slip, text);
  return () => dismiss(text);
}

function notifyAndKeep(content, text) {
  const without = (notes) => notes.filter((note) => note !== text);
  editUnseen((kept) => (kept.notes = [...without(kept.notes), text]));
  const onSeen = () => editUnseen((kept) => (kept.notes = without(kept.notes)));
  return notify(content, { lasting: true, onSeen });
}

export const showKeptNotices = () =>
  unseen().notes.forEach((text) => notifyAndKeep(el("p", text), text));

/** Shows an outcome in its form, or as a notice if that has gone. Then it gives `dismiss`. */
export function showOutcome(box, title, content) {
  if (box.isConnected) return void fill(box, content);
  const body = el("div.stack.tight", el("strong", title), content);
  const lines = [...body.querySelectorAll("strong:not(li *), p, summary, li")].slice(0, 20);
  return notifyAndKeep(body, lines.map((line) => line.textContent).join(" "));
}

export async function reportingFailure(action) {
  try {
    await action();
  } catch (error) {
    // A failed job has its notice already.
    if (!error.onSeen) notify(problem(error), { lasting: true });
  }
}
