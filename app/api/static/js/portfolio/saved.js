// Addresses and words that the portfolio's panels share.
import { estimate } from "../format.js";

export const portfolioPath = (name, rest) =>
  `/portfolios/${encodeURIComponent(name)}${rest ? `/${rest}` : ""}`;

/** With the digits that suit sums of about `size`. */
export const money = (value, size = value) => estimate(value, Math.max(Math.abs(size), 2));
export const withCurrency = (value, currency) => `${money(value)} ${currency}`;

export const RIVALS = {
  historical: "Historical simulation",
  riskmetrics: "RiskMetrics",
  garch: "GARCH",
};
