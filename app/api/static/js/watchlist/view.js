// The first page: the briefing above the watchlist.
import { el } from "../dom.js";
import { button } from "../ui/controls.js";
import { addForm } from "./add-form.js";
import { briefingPanel } from "./briefing.js";
import { openCheck } from "./check-dialog.js";
import { onDroppedFiles } from "./chosen-file.js";
import { openImport } from "./import-dialog.js";
import { listPanel } from "./list.js";

export function view(route) {
  onDroppedFiles(route.signal, openImport);
  return [
    el("div.spread", el("h1", "Watchlist"), addForm()),
    briefingPanel(route),
    listPanel(route),
    el("p", button("Check the sources of data", openCheck, "quiet")),
  ];
}
