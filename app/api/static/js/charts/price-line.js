// A price across a chart, which a pointer or the arrow keys can move.
import { el } from "../dom.js";
import { exactPrice } from "../format.js";

const KEY_STEPS = { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 };

/** The largest of 1, 2 and 5 times a power of ten that is at most `size`. */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([5, 2].find((factor) => factor * power <= size) ?? 1);
}

/** The nearest multiple of `step` that is above zero. */
export const snapped = (value, step) =>
  Number((Math.max(Math.round(value / step), 1) * step).toPrecision(12));

/**
 * A chart's overlay: plain elements, so that moving it redraws nothing. The user's moves call
 * `onMove(price)`, which should set `price`, and `onRest()` when they let go.
 */
export class PriceLine {
  #price;
  #plot;
  #grip = 0;
  #handle = el("span");
  node = el(
    "div.price-line",
    { id: "price-line", role: "slider", tabindex: 0, hidden: true },
    this.#handle,
  );

  constructor({ onMove, onRest }) {
    this.onMove = onMove;
    this.onRest = onRest;
    this.node.ariaLabel = "Price line";
    this.node.ariaOrientation = "vertical";
    this.node.addEventListener("pointerdown", (event) => this.#grab(event));
    this.node.addEventListener("pointermove", (event) => this.#drag(event));
    this.node.addEventListener("lostpointercapture", onRest);
    this.obeyKeys(this.node);
  }

  obeyKeys(node) {
    node.addEventListener("keydown", (event) => {
      if (!KEY_STEPS[event.key] || !this.#plot) return;
      event.preventDefault();
      const step = roundStep((this.#plot.high - this.#plot.low) / 50);
      this.onMove(snapped(this.#price + KEY_STEPS[event.key] * step, step));
    });
    node.addEventListener("keyup", ({ key }) => KEY_STEPS[key] && this.onRest());
  }

  set price(price) {
    this.#price = price;
    this.place(this.#plot);
  }

  /** A price beyond the axis waits at its end, where it can still be picked up. */
  place(plot) {
    if (!(this.#plot = plot)) return;
    const { left, top, width, height, low, high } = plot;
    const share = (high - this.#price) / (high - low);
    const beyond = share < 0 ? "above" : share > 1 ? "below" : "";
    Object.assign(this.node.style, {
      left: `${left}px`,
      width: `${width}px`,
      top: `${top + Math.min(Math.max(share, 0), 1) * height}px`,
    });
    this.#handle.textContent = `${exactPrice(this.#price)}${beyond && `, ${beyond} the chart`}`;
    this.node.classList.toggle("beyond", Boolean(beyond));
    Object.assign(this.node, {
      hidden: false,
      ariaValueMin: Math.min(Math.max(low, 0), this.#price),
      ariaValueMax: Math.max(high, this.#price),
      ariaValueNow: this.#price,
      ariaValueText: this.#handle.textContent,
    });
  }

  #grab(event) {
    if (event.button) return;
    const { top, height } = this.node.getBoundingClientRect();
    // Kept, so that the line doesn't jump to a finger that lands beside it.
    this.#grip = event.clientY - top - height / 2;
    this.node.setPointerCapture(event.pointerId);
  }

  #drag(event) {
    if (!this.node.hasPointerCapture(event.pointerId)) return;
    const { top, height, low, high } = this.#plot;
    const y = event.clientY - this.#grip - this.node.offsetParent.getBoundingClientRect().top;
    const perPixel = (high - low) / height;
    const price = high - Math.min(Math.max(y - top, 1), height - 1) * perPixel;
    this.onMove(snapped(price, roundStep(2 * perPixel)));
  }
}
