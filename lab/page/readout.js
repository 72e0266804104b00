// The throughput and its two bounds, while they close and afterwards.
import {html, rounded, svg} from "./dom.js";

/** @import {Bounds} from "./types.js" */

/** The bounds against the logarithm of the solver's steps. @param {Bounds[]} history */
function funnel(history) {
  const [width, height] = [190, 52];
  const [first, last] = [history[0], history[history.length - 1]];
  const middle = (last.least + last.most) / 2;
  const reach = Math.max(Math.min(Math.max(middle - first.least, first.most - middle), middle), 1e-3 * middle);
  /** @param {number} step @param {number} value */
  const point = (step, value) => {
    const x = width * Math.log(step / first.step) / Math.log(last.step / first.step);
    const y = height / 2 * (1 - 0.94 * Math.max(-1, Math.min(1, (value - middle) / reach)));
    return `${x.toFixed(1)} ${y.toFixed(1)}`;
  };
  const upper = history.map(({step, most}) => point(step, most));
  const lower = history.map(({step, least}) => point(step, least));
  const chart = svg("svg", {width, height, "role": "img", "aria-label": "The two bounds, step by step"},
                    svg("path", {class: "between", d: `M${[...upper, ...lower.toReversed()].join(" ")}z`}),
                    svg("path", {class: "upper", d: `M${upper.join(" ")}`}),
                    svg("path", {class: "lower", d: `M${lower.join(" ")}`}));
  return html("div", {class: "funnel"}, chart, html("span", {class: "help"}, `the bounds over ${last.step} steps`));
}

/** @param {"lower" | "upper"} side @param {number | null | undefined} value @param {string} reason */
function bound(side, value, reason) {
  const label = side === "lower" ? "at least" : "at most";
  return html("p", {}, `${label} `, html("b", {"class": side, "data-value": value ?? undefined},
                                         typeof value === "number" ? rounded(value, 5) : "–"),
              html("span", {class: "help"}, ` ${reason}`));
}

/**
 * The throughput, with the digits that its gap settles, so that the command line prints the same ones.
 * @param {Record<string, any>} result @param {number} gap
 */
export function throughputText({throughput, lower_bound: lower, upper_bound: upper, limited_by: limit}, gap) {
  const isExact = limit !== "fabric" || upper === lower;
  return rounded(throughput, isExact || gap < 1e-4 ? 4 : gap < 1e-2 ? 3 : 2);
}

/**
 * @param {Record<string, any> | undefined} result The JSON of `throughput`, once the solve has ended.
 * @param {Bounds[]} history
 */
export function boundElements(result, history) {
  const latest = history.at(-1);
  const bounds = html("div", {class: "bounds"},
                      bound("upper", result ? result.upper_bound : latest?.most, "proved by channel prices"),
                      bound("lower", result ? result.lower_bound : latest?.least, "reached by a routing"));
  if (result && result.limited_by !== "fabric") {
    const verb = result.limited_by === "ejection" ? "receive" : "send";
    const cause = `A terminal can ${verb} no more (${result.limited_by}).`;
    if (result.upper_bound === null) return [html("p", {}, `${cause} No traffic crosses a channel.`)];
    bounds.prepend(html("p", {}, `${cause} The channels alone would allow:`));
  }
  return history.length > 1 ? [bounds, funnel(history)] : [bounds];
}
