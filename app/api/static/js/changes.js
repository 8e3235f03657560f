// Tells the open view that stored data has changed.

const changes = new EventTarget();

/** This page has made a change. The watcher notes the revision first, so that views load once. */
export const announceChange = () => changes.dispatchEvent(new Event("made"));
export const onOwnChange = (listener) => changes.addEventListener("made", listener);

export const reloadData = () => changes.dispatchEvent(new Event("change"));
export const onDataChange = (listener, signal) =>
  changes.addEventListener("change", listener, { signal });
