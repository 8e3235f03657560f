// Tells the open view that stored data has changed.

const changes = new EventTarget();

export const announceChange = () => changes.dispatchEvent(new Event("change"));
export const onDataChange = (listener, signal) =>
  changes.addEventListener("change", listener, { signal });
