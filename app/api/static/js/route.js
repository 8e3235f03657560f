// The address after the #: `#/ticker/AAPL/forecast?days=20`.
import { onDataChange } from "./changes.js";

export const tickerLink = (symbol, tab) =>
  `#/ticker/${encodeURIComponent(symbol)}${tab ? `/${tab}` : ""}`;

export const portfolioLink = (name) => `#/portfolio?${new URLSearchParams({ name })}`;

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** One visit to a view. Its `signal` aborts when the user leaves. */
export class Route {
  #visit = new AbortController();
  #path;
  #params;

  constructor() {
    const [path, query] = location.hash.slice(1).split("?");
    this.#path = path || "/";
    this.#params = new URLSearchParams(query);
    this.parts = this.#path.split("/").filter(Boolean).map(decoded);
    this.signal = this.#visit.signal;
  }

  get(name) {
    return this.#params.get(name);
  }

  /** Records a control's state without adding to the history. An empty value is left out. */
  set(name, value) {
    if (this.signal.aborted) return;
    if (value) this.#params.set(name, value);
    else this.#params.delete(name);
    const query = this.#params.toString();
    history.replaceState(null, "", `#${this.#path}${query && `?${query}`}`);
  }

  leave() {
    this.#visit.abort();
  }
}

export const redrawView = () => dispatchEvent(new Event("hashchange"));

/** For what a whole view is built on: draws it anew when `read()` no longer gives `shown`. */
export function redrawOnChange(route, shown, read) {
  const compare = async () => {
    const now = await read().catch(() => shown);
    if (!route.signal.aborted && JSON.stringify(now) !== JSON.stringify(shown)) redrawView();
  };
  onDataChange(compare, route.signal);
}
