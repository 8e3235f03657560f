// A message with a button for each of its remedies that this page can follow.
import { el, fill } from "../dom.js";
import { capitalised, withReadableDates } from "../format.js";
import { button, whileBusy } from "./controls.js";

const calls = new Map();

/** `control(remedy)` gives what stands for a remedy that names this call. */
export const offerCall = (call, control) => calls.set(call, control);

export function remedyButton({ purpose, options }, follow) {
  const kind = options.replace ? "remedy.danger" : "remedy";
  const control = button(capitalised(purpose), () => whileBusy(control, follow), kind);
  return control;
}

/** The nearest field that is named for the option, and can take the value. */
function fieldFor(node, name, value) {
  const fits = (input) =>
    !input.closest("[hidden]") &&
    (value === null || !input.options || [...input.options].some((one) => one.value === value));
  return ["form", "section", "main"]
    .flatMap((scope) => [...(node.closest(scope)?.querySelectorAll(`[name="${name}"]`) ?? [])])
    .find(fits);
}

function useField(input, value) {
  input.closest("details")?.setAttribute("open", "");
  input.focus();
  if (value === null) return;
  input.value = value;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  input.form?.requestSubmit();
}

/** An element, because the fields around it are known only once it is on the page. */
class Remedies extends HTMLElement {
  connectedCallback() {
    if (this.children.length) return;
    fill(
      this,
      this.remedies.map((remedy) => this.#control(remedy)),
    );
  }

  #control(remedy) {
    const { call, options } = remedy;
    const [[name, value] = []] = Object.entries(options);
    const own = this.controls[call ?? name];
    if (own) return remedyButton(remedy, () => own(options));
    if (call) return calls.get(call)?.(remedy);
    const input = name && fieldFor(this, name, value);
    return input && remedyButton(remedy, () => useField(input, value));
  }
}
customElements.define("message-remedies", Remedies);

/** `controls` has the caller's own ways to follow a remedy, by its call or its option's name. */
export function explained(message, controls = {}) {
  const { remedies = [] } = message;
  return [
    withReadableDates(message),
    remedies.length > 0 && Object.assign(el("message-remedies"), { remedies, controls }),
  ];
}
