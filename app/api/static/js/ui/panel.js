// A titled card that loads, fails and reloads on its own.
import { get } from "../api.js";
import { onDataChange } from "../changes.js";
import { el, fill } from "../dom.js";
import { loading, problem } from "./states.js";

export function card(title, about, controls, ...content) {
  const heading = el("div", el("h2", title), about && el("p.hint", about));
  const header = el("header.spread", heading, controls.length > 0 && el("div.controls", controls));
  return el("section.panel.stack", { "aria-label": title }, header, content);
}

/**
 * `load(read, {signal, reload})` gives the content, or null to hide the panel; `read` is a GET that
 * ends with this load. It runs again when data changes, or one of `controls` or `follows` does.
 * `tools` are further elements for the heading.
 */
export function panel(route, { title, about, controls = [], follows = [], tools = [], load }) {
  const body = el("div.stack", loading());
  const section = card(title, about, [...controls.map(({ node }) => node), ...tools], body);
  let latest;

  async function reload() {
    latest?.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([route.signal, latest.signal]);
    const read = (path, params) => get(path, params, signal);
    body.ariaBusy = "true";
    const content = await load(read, { signal, reload }).catch((error) => problem(error, reload));
    if (signal.aborted) return;
    fill(body, content);
    section.hidden = content === null;
    body.ariaBusy = null;
  }

  for (const { node } of [...controls, ...follows]) node.addEventListener("setting", reload);
  onDataChange(reload, route.signal);
  reload();
  return section;
}
