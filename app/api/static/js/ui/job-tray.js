// Progress bars for unfinished jobs.
import { remove } from "../api.js";
import { el } from "../dom.js";
import { percent, plural } from "../format.js";
import { oweOutcome } from "../jobs.js";
import { jobName } from "../words.js";
import { button } from "./controls.js";
import { reportingFailure } from "./notices.js";

const MOST_SHOWN = 3;

function jobSlip({ id, kind, ticker }) {
  const name = jobName({ kind, ticker });
  const [state, bar] = [el("span.muted"), el("progress", { "aria-label": name })];
  const cancel = button(
    "Cancel",
    () => reportingFailure(() => remove(`/jobs/${id}`).then(() => oweOutcome(id))),
    "quiet",
  );
  cancel.ariaLabel = `Cancel: ${name}`;
  const node = el("div.slip", el("div", el("div.spread", name, state), bar), cancel);
  const update = (job) => {
    state.textContent = job.state === "queued" ? "waiting" : percent(job.progress);
    bar.value = job.progress;
  };
  return { node, update };
}

function remark(jobs, stalled) {
  if (stalled) return "No worker is running, so this work waits. Start one with: tickcone worker";
  return jobs.length > MOST_SHOWN ? `And ${plural(jobs.length - MOST_SHOWN, "more job")}.` : "";
}

/** Gives the function that shows these jobs. Slips are updated in place, to keep the focus. */
export function jobTray(tray) {
  const slips = new Map();
  const footnote = el("p.slip", { hidden: true });
  tray.append(footnote);
  const makeRoom = () =>
    document.documentElement.style.setProperty("--tray-height", `${tray.offsetHeight}px`);
  new ResizeObserver(makeRoom).observe(tray);
  return (jobs, stalled) => {
    const runningFirst = (a, b) => b.state.localeCompare(a.state) || a.id - b.id;
    const shown = jobs.toSorted(runningFirst).slice(0, MOST_SHOWN);
    for (const [id, { node }] of slips) {
      if (shown.some((job) => job.id === id)) continue;
      node.remove();
      slips.delete(id);
    }
    for (const job of shown) {
      if (!slips.has(job.id)) footnote.before(slips.set(job.id, jobSlip(job)).get(job.id).node);
      slips.get(job.id).update(job);
    }
    footnote.textContent = remark(jobs, stalled);
    footnote.hidden = !footnote.textContent;
  };
}
