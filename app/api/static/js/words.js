// The plain words for the API's terms.

export const FORECASTERS = {
  lstm: "LSTM",
  classic: "Classic LSTM",
  ewma: "Recent swings (EWMA)",
  fixed_band: "Fixed band",
  garch: "GARCH",
};

export const VERDICTS = {
  better: { text: "Beats the baseline", tone: "up" },
  no_better: { text: "No better than baseline", tone: "muted" },
  worse: { text: "Worse than baseline", tone: "down" },
  too_little_data: { text: "Too little data", tone: "muted" },
};

export const BASELINE_HINT =
  "A baseline is a simple rule that anyone could use: a fixed band around the last price, or " +
  "one that widens with recent swings.";
