// The outcomes that this browser has yet to show, kept across reloads and shared by its tabs.

const STORED_AS = `tickcone-unseen${location.pathname}`;

/**
 * `after` is the newest job that was looked at. `jobs` has, by id, {asked, options} if a page here
 * started it. `notes` are the outcomes that the server doesn't keep, as text.
 */
export function unseen() {
  const nothing = { after: null, jobs: {}, notes: [] };
  try {
    return { ...nothing, ...JSON.parse(localStorage.getItem(STORED_AS)) };
  } catch {
    return nothing;
  }
}

export function editUnseen(edit) {
  const kept = unseen();
  edit(kept);
  localStorage.setItem(STORED_AS, JSON.stringify(kept));
}
