// Latency against load, measured one load at a time by the `simulate` command.
import {rounded, svg} from "./dom.js";
import {isOverloaded} from "./sweep.js";

/** @import {Limit, Run} from "./sweep.js" */

/** Round values from 0 to at least `most`. @param {number} most */
function ticksTo(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 5));
  const step = unit * ([1, 2, 5].find(factor => most / (factor * unit) <= 6) ?? 10);
  return Array.from({length: Math.ceil(most / step) + 1}, (_, at) => Number(rounded(at * step)));
}

/** @param {Run[]} points @param {Limit} lp @param {number} load The one being watched. */
export function drawCurve(points, {load: limit, text, standIn}, load) {
  const frame = {left: 46, right: 386, top: 22, bottom: 200};
  const stable = points.filter(({status, latency}) => status === "stable" && latency !== null)
    .map(point => ({load: point.load, latency: point.latency ?? 0})).sort((one, other) => one.load - other.load);
  const latencies = stable.map(({latency}) => latency);
  const xs = ticksTo(1.02 * Math.max(1.1 * limit, load, ...points.map(point => point.load)));
  // A last point near saturation can be so high that it would flatten the others.
  const ys = ticksTo(stable.length > 0 ? Math.min(Math.max(...latencies, 2 * latencies[0]), 10 * latencies[0]) : 10);
  const x = (/** @type {number} */ value) => frame.left + (frame.right - frame.left) * value / xs[xs.length - 1];
  const y = (/** @type {number} */ value) =>
    frame.bottom - (frame.bottom - frame.top) * Math.min(1, value / ys[ys.length - 1]);
  /** @param {number} atX @param {number} atY @param {string} anchor @param {string} text */
  const write = (atX, atY, anchor, text) => svg("text", {"x": atX, "y": atY, "text-anchor": anchor}, text);
  /** @param {number} value @param {string} kind */
  const upright = (value, kind) => svg("path", {class: kind, d: `M${x(value)} ${frame.top}V${frame.bottom}`});
  const failures = points.filter(isOverloaded);
  return svg("svg", {"class": "curve", "viewBox": "0 0 400 238", "role": "img",
                     "aria-label": `Latency against load, in ${stable.length} points`},
             ...ys.flatMap(tick => [svg("path", {class: "grid", d: `M${frame.left} ${y(tick)}H${frame.right}`}),
                                    write(frame.left - 6, y(tick) + 4, "end", String(tick))]),
             ...xs.map(tick => write(x(tick), frame.bottom + 16, "middle", String(tick))),
             write((frame.left + frame.right) / 2, frame.bottom + 34, "middle", "Offered load (flits per cycle)"),
             write(0, 11, "start", "Mean latency (cycles)"),
             upright(load, "watched"), upright(limit, "limit"),
             write(Math.max(x(limit) + 14, 320), 11, "end", `the ${standIn ? "stand-in" : "LP"}'s limit, ${text}`),
             svg("polyline", {points: stable.map(point => `${x(point.load)},${y(point.latency)}`).join(" ")}),
             ...stable.map(point => svg("circle", {cx: x(point.load), cy: y(point.latency), r: 3.5},
                                        svg("title", {}, `load ${point.load}: ${rounded(point.latency, 3)} cycles`))),
             ...failures.map(point =>
               svg("path", {class: "failure", d: `M${x(point.load) - 4} ${frame.top}l8 8m0 -8l-8 8`},
                   svg("title", {}, `load ${point.load}: ${point.status}`))));
}
