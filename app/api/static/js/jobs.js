// Watches the server's slow work, and announces a change when some of it ends.
import { get } from "./api.js";
import { announceChange } from "./changes.js";

const BUSY_MS = 1000;
const IDLE_MS = 15_000;
// Reading a forecast can start a model's own job, so reading again at its end could never stop.
const CHANGES_DATA = new Set([
  "refresh",
  "add",
  "factors",
  "reports",
  "nightly",
  "catch_up",
  "train",
  "backtest",
]);

const unfinished = new Map();
const followers = new Map();
let wake = () => {};

/** Resolves with the job once it has ended, however it ended. */
export function follow(job, onProgress = () => {}) {
  return new Promise((resolve) => {
    unfinished.set(job.id, job);
    followers.set(job.id, [...(followers.get(job.id) ?? []), { resolve, onProgress }]);
    wake();
  });
}

export const checkJobsNow = () => wake();

async function poll() {
  // Queued first, so that a job that starts between the two calls is not missed.
  const listed = new Map();
  for (const state of ["queued", "running"]) {
    for (const job of (await get("/jobs", { state })).jobs) listed.set(job.id, job);
  }
  for (const id of [...unfinished.keys()].filter((id) => !listed.has(id))) {
    const job = await get(`/jobs/${id}`).catch((error) => {
      if (error.status !== 404) throw error;
      return { ...unfinished.get(id), state: "failed", error: error.message, ended_at: true };
    });
    listed.set(id, job);
  }
  const jobs = [...listed.values()];
  jobs.forEach(record);
  if (jobs.some((job) => job.ended_at && CHANGES_DATA.has(job.kind))) announceChange();
}

function record(job) {
  for (const { resolve, onProgress } of followers.get(job.id) ?? []) {
    (job.ended_at ? resolve : onProgress)(job);
  }
  unfinished.set(job.id, job);
  if (job.ended_at) [unfinished, followers].forEach((map) => map.delete(job.id));
}

/** Runs for the life of the page, and gives `show` the unfinished jobs after each look. */
export async function watchJobs(show) {
  for (;;) {
    const woken = new Promise((resolve) => (wake = resolve));
    try {
      if (!document.hidden || followers.size) await poll();
      await show([...unfinished.values()]);
    } catch {
      // Each panel reports an absent server itself, and the next look may succeed.
    }
    const pause = unfinished.size ? BUSY_MS : IDLE_MS;
    await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, pause))]);
  }
}
