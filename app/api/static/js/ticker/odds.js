// The odds of a price that is typed in a field or dragged on the chart.
import { PriceLine, roundStep, snapped } from "../charts/price-line.js";
import { el, fill } from "../dom.js";
import { chance, day, exactPrice, inUnit, signedPercent } from "../format.js";
import { typedPrice } from "../typed-price.js";
import { field } from "../ui/controls.js";
import { figures } from "../ui/figures.js";
import { problem } from "../ui/states.js";

const TYPING_MS = 350;
const DRAGGING_MS = 200;

/** A round price near the top of the likely range, to show what the line is for. */
function suggested({ points }) {
  const { lo80, hi80 } = points.at(-1);
  return snapped(hi80, roundStep((hi80 - lo80) / 4 || hi80));
}

function inWords({ price, date, last_close, close_above, close_below, touch }) {
  const [shown, move] = [exactPrice(price), price / last_close - 1];
  return figures(
    [`Closes above ${shown}`, chance(close_above), `On ${day(date)}`],
    [`Closes below ${shown}`, chance(close_below), `On ${day(date)}`],
    move
      ? [
          `Touches ${shown}`,
          chance(touch),
          `${move > 0 ? "Rises" : "Falls"} that far (${signedPercent(move)}) at any time up to then`,
        ]
      : [`Touches ${shown}`, "Already there", "This is the last close"],
  );
}

/** `line` goes on the chart of this forecast, and `node` under it. */
export class Odds {
  #input = el("input", {
    id: "odds-price",
    inputmode: "decimal",
    autocomplete: "off",
    oninput: () => this.#later(() => this.#readField(), TYPING_MS),
    onchange: () => this.#readField(),
  });
  #answer = el("div", { role: "status" }, el("p.hint", "Working out the odds…"));
  #price;
  #asking;
  #timer;

  constructor(route, question, forecast, signal) {
    Object.assign(this, { route, question, forecast, signal });
    this.line = new PriceLine({
      onMove: (price) => this.#move(price),
      onRest: () => this.#settle(),
    });
    this.line.obeyKeys(this.#input);
    const hint = el("small", "Type one, or drag the line");
    const entry = field(`Odds of a price${inUnit(forecast.currency)}`, this.#input);
    this.node = el("div.odds", el("div", entry, hint), this.#answer);
    const remembered = Number(route.get("price"));
    this.#show(remembered > 0 && remembered < Infinity ? remembered : suggested(forecast));
    this.#ask();
  }

  #show(price) {
    this.#price = this.line.price = price;
    this.#input.value = exactPrice(price).replaceAll(",", "");
    this.#input.ariaInvalid = null;
  }

  #later(action, milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = null;
      action();
    }, milliseconds);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#asking?.abort();
    this.#asking = this.#timer = this.#answer.ariaBusy = null;
  }

  /** While the line moves there is one call at a time, and a pause after each. */
  #move(price) {
    this.#show(price);
    this.#answer.ariaBusy = "true";
    if (!this.#asking && !this.#timer) this.#later(() => this.#ask(), DRAGGING_MS);
  }

  #settle() {
    if (this.#input.ariaInvalid) this.#show(this.#price);
    this.route.set("price", this.#price);
    this.#ask();
  }

  #readField() {
    const text = this.#input.value.trim();
    this.#input.ariaInvalid = null;
    this.#stop();
    if (!text) {
      this.route.set("price", "");
      return fill(this.#answer, el("p.hint", "Give a price to see its odds."));
    }
    try {
      this.#price = this.line.price = typedPrice(text, this.forecast);
      this.#settle();
    } catch (error) {
      this.#input.ariaInvalid = "true";
      fill(this.#answer, problem(error));
    }
  }

  async #ask() {
    this.#stop();
    this.#asking = new AbortController();
    const [price, signal] = [this.#price, AbortSignal.any([this.signal, this.#asking.signal])];
    this.#answer.ariaBusy = "true";
    const content = await this.question
      .ask("odds", signal, { price })
      .then(inWords, (error) => problem(error, () => this.#ask()));
    if (signal.aborted) return;
    fill(this.#answer, content);
    this.#asking = null;
    if (price === this.#price) this.#answer.ariaBusy = null;
    else this.#later(() => this.#ask(), DRAGGING_MS);
  }
}
