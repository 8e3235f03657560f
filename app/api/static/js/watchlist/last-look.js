// What this reader has seen of the briefing, kept in this browser.

const STORED_AS = "tickcone-last-look";
// Within one sitting, going to a ticker and back shows the same news.
const SITTING_MS = 30 * 60_000;
const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown", "wheel"];

function recalled() {
  try {
    return JSON.parse(localStorage.getItem(STORED_AS)) ?? {};
  } catch {
    return {};
  }
}

const remember = (look) => localStorage.setItem(STORED_AS, JSON.stringify(look));

/** The cursor after which things are news to this reader; nothing on a first visit. */
export function unreadFrom() {
  const { from, seen, at } = recalled();
  const cursor = Date.now() - at > SITTING_MS ? seen : from;
  return Number.isSafeInteger(cursor) && cursor >= 0 ? cursor : null;
}

export const markAsRead = (seen) => remember({ from: seen, seen, at: Date.now() });

/** A page that reloads by itself overnight has not been read, until somebody stirs. */
export function noteLook(from, seen, { byReader, signal }) {
  const stirred = new AbortController();
  const note = () => {
    stirred.abort();
    remember({ from, seen, at: Date.now() });
  };
  if (byReader && !document.hidden) return note();
  const until = AbortSignal.any([signal, stirred.signal]);
  for (const type of SIGNS_OF_LIFE) addEventListener(type, note, { signal: until, passive: true });
}
