// The first page: the briefing above the watchlist.
import { el } from "../dom.js";
import { addForm } from "./add-form.js";
import { briefingPanel } from "./briefing.js";
import { acceptDroppedFiles } from "./import-dialog.js";
import { listPanel } from "./list.js";

export function view(route) {
  acceptDroppedFiles(route.signal);
  return [
    el("div.spread", el("h1", "Watchlist"), addForm()),
    briefingPanel(route),
    listPanel(route),
  ];
}
