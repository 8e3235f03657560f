// Symbols suggested for the name that is being typed, as an ARIA combobox.
import { get } from "../api.js";
import { el, fill } from "../dom.js";

const PAUSE_MS = 350;
const SHORTEST = 2;
const LONGEST = 100;
// What follows the last comma or line break, so that a list can be built up.
const LAST_ENTRY = /[^,;\n]*$/;

/** The popup for `field`. Its key listener comes first, and takes the keys that it uses. */
export function suggestions(field) {
  const list = el("ul", { id: "suggestions", role: "listbox", "aria-label": "Matching symbols" });
  const status = el("p.hint", { role: "status" });
  const popup = el("div.suggestions", { hidden: true }, list, status);
  let [matches, active, timer, asking, health] = [[], -1];

  function show(found = [], message = "") {
    matches = found;
    fill(list, matches.map(option));
    status.textContent = message;
    popup.hidden = !matches.length && !message;
    field.ariaExpanded = String(matches.length > 0);
    highlight(-1);
  }

  function close() {
    clearTimeout(timer);
    asking?.abort();
    show();
  }

  function highlight(index) {
    active = index;
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === index)));
    if (index < 0) return field.removeAttribute("aria-activedescendant");
    field.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index].scrollIntoView({ block: "nearest" });
  }

  function choose({ ticker }) {
    field.value = field.value.replace(LAST_ENTRY, (entry) => entry.match(/^ */)[0] + ticker);
    close();
  }

  const option = (match, index) =>
    el(
      "li",
      { id: `suggestion-${index}`, role: "option", onclick: () => choose(match) },
      el("strong", match.ticker),
      el("span", match.name),
      el("span.muted", [match.exchange, match.type].filter(Boolean).join(" · ")),
    );

  async function ask(q) {
    const { signal } = (asking = new AbortController());
    try {
      health ??= await get("/health", {}, signal);
      if (health.offline) return;
      const found = (await get("/search", { q }, signal)).matches;
      show(found, found.length ? "" : "No name matches.");
    } catch (error) {
      if (!signal.aborted) show([], `No suggestions: ${error.message}`);
    }
  }

  field.addEventListener("input", () => {
    close();
    const entry = field.value.match(LAST_ENTRY)[0].trim();
    if (entry.length < SHORTEST || entry.length > LONGEST) return;
    timer = setTimeout(() => ask(entry), PAUSE_MS);
  });
  field.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = matches.length + 1; // the last is the field itself
    if (step && matches.length) highlight(((active + 1 + step + places) % places) - 1);
    else if (event.key === "Enter" && active >= 0) choose(matches[active]);
    else return void (["Enter", "Escape"].includes(event.key) && close());
    event.preventDefault();
  });
  field.addEventListener("blur", close);
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  field.role = "combobox";
  field.ariaAutoComplete = "list";
  field.setAttribute("aria-controls", list.id);
  show();
  return popup;
}
