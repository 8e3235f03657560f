// A Plotly chart that follows the theme and its own width.
import { el, fill } from "../dom.js";
import { problem } from "../ui/states.js";

const COLOURS = ["surface", "line", "edge", "text", "muted", "up", "down", "fan"];
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
let library;

/** Plotly is large, so only views with charts fetch it. */
function loadPlotly() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = null;
      reject(new Error("The chart library could not be loaded. Is the server still running?"));
    };
    const src = "static/plotly/plotly.min.js";
    document.head.append(el("script", { src, onload: () => resolve(window.Plotly), onerror }));
  });
  return library;
}

/** Plotly can't read CSS variables, so they are resolved on an element. */
function palette() {
  const probe = document.body.appendChild(el("span"));
  const resolved = COLOURS.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(resolved);
}

export const faded = (colour, opacity) =>
  colour.replace("rgb(", "rgba(").replace(")", `, ${opacity})`);

function template(colours, family) {
  const axis = {
    automargin: true,
    fixedrange: true,
    gridcolor: colours.line,
    linecolor: colours.edge,
    zerolinecolor: colours.edge,
    title: { standoff: 10 },
  };
  const spikes = { spikecolor: colours.edge, spikethickness: -2, spikedash: "solid" };
  return {
    font: { family, size: 12, color: colours.muted },
    paper_bgcolor: colours.surface,
    plot_bgcolor: colours.surface,
    margin: { l: 4, r: 12, t: 8, b: 8, pad: 4 },
    dragmode: false,
    hovermode: "x unified",
    hoverlabel: {
      bgcolor: colours.surface,
      bordercolor: colours.edge,
      font: { family, color: colours.text },
    },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    xaxis: { ...axis, ...spikes, showgrid: false, zeroline: false },
    yaxis: axis,
  };
}

class Chart extends HTMLElement {
  #width = 0;
  #draw = async () => {
    try {
      const Plotly = await loadPlotly();
      if (!this.isConnected) return;
      const [colours, width, height] = [palette(), this.clientWidth, this.clientHeight];
      const { data, layout } = this.build(colours, width);
      const defaults = { layout: template(colours, getComputedStyle(this).fontFamily) };
      await Plotly.react(this, data, { ...layout, width, height, template: defaults }, CONFIG);
      this.overlay?.place(this.#plot());
      this.ariaBusy = null;
    } catch (error) {
      fill(this, problem(error));
    }
  };
  #resizes = new ResizeObserver(() => {
    if (this.clientWidth && this.clientWidth !== this.#width) this.#draw();
    this.#width = this.clientWidth;
  });

  /** Where the first plot lies in the chart, in pixels, and the values at the ends of its y axis. */
  #plot() {
    const { x, y, width, height } = this.querySelector('.nsewdrag[data-subplot="xy"]').getBBox();
    const [low, high] = this.layout.yaxis.range;
    return { left: x, top: y, width, height, low, high };
  }

  connectedCallback() {
    this.#resizes.observe(this);
    addEventListener("themechange", this.#draw);
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    removeEventListener("themechange", this.#draw);
    // Later, since Plotly may still have a frame to finish.
    setTimeout(() => window.Plotly?.purge(this), 1000);
  }
}
customElements.define("plotly-chart", Chart);

/**
 * `build(colours, width)` gives Plotly's {data, layout}. Plotly reads tags in its labels, so
 * only our own words and ticker symbols, which can hold none, may go there. An `overlay` is
 * {node, place(plot)}, and lies on the chart. A `readout` goes right under it.
 */
export function chart({ title, caption, tall = false, overlay, readout }, build) {
  const node = el(`plotly-chart.${tall ? "tall" : ""}`, {
    role: "img",
    "aria-label": title,
    "aria-busy": "true",
  });
  Object.assign(node, { build, overlay });
  return el(
    "figure.stack.tight",
    el("h3", title),
    el("div.overlaid", node, overlay?.node),
    readout,
    caption && el("figcaption.hint", caption),
  );
}
