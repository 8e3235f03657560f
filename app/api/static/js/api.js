// Calls to the public API.
import { Advice, Failure, parseAnswer } from "./advice.js";
import { askForKey, storedKey } from "./key.js";

export const tickerPath = (symbol, rest) =>
  `/tickers/${encodeURIComponent(symbol)}${rest ? `/${rest}` : ""}`;

/** Empty parameters are left out, and lists are joined with commas. */
export function address(path, params = {}) {
  const given = Object.entries(params).filter(([, value]) => String(value ?? "") !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/**
 * The successful response. It asks for the key as often as the server refuses it.
 * `url` is taken from this page's folder, which behind a proxy may be a sub-path.
 */
export async function request(url, options = {}) {
  const key = storedKey();
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(`.${url}`, { ...options, headers }).catch((error) => {
    options.signal?.throwIfAborted();
    throw new Failure(`The server can't be reached (${error.message}). Is it still running?`);
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (key === storedKey()) await askForKey({ refused: Boolean(key) });
    return request(url, options);
  }
  const problem = await response.json().catch(() => ({}));
  const { status } = response;
  const plain = problem.detail ?? `The server answered ${status}.`; // as from a proxy
  throw new Failure(problem.code ? new Advice(problem) : plain, { status });
}

const answerOf = async (url, options) => parseAnswer(await (await request(url, options)).text());

export const get = (path, params, signal) => answerOf(address(path, params), { signal });

/** A plain object goes as JSON; text and files go as they are. */
export function post(path, body, params) {
  const content =
    body?.constructor === Object
      ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }
      : { body, headers: { "Content-Type": "application/octet-stream" } };
  return answerOf(address(path, params), { method: "POST", ...content });
}

export const remove = (path) => request(path, { method: "DELETE" });
