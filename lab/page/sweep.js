// Which loads to simulate, and what their results show.
import {rounded} from "./dom.js";

/** @typedef {{load: number, status: string, latency: number | null, json: string}} Run */
/** @typedef {{load: number, text: string, standIn: string}} Limit The LP's throughput, and the routing it is for. */

const sharesOfLimit = [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.1, 1.3];
/** Of the limit: how closely the last stable load and the first saturated one are brought together. */
const closeEnough = 0.04;

/** @param {Run} run */
export const isOverloaded = ({status}) => status === "saturated" || status === "deadlock";

/** The lowest load that was not carried, and the highest stable one below it. @param {Run[]} runs */
function boundsOf(runs) {
  const high = Math.min(...runs.filter(isOverloaded).map(({load}) => load));
  const low = Math.max(0, ...runs.filter(({status, load}) => status === "stable" && load < high).map(({load}) => load));
  return {low, high};
}

/** A terminal with one port sends at most 1. @param {number} limit */
export const highestLoad = limit => Math.max(1, limit);

/** The next load to measure, if any is left. @param {Run[]} runs @param {number} limit */
export function nextLoad(runs, limit) {
  const {low, high} = boundsOf(runs);
  const tidy = (/** @type {number} */ load) => Number(rounded(Math.min(load, highestLoad(limit)), 3));
  const planned = sharesOfLimit.map(share => tidy(share * limit));
  // One run goes past the LP's limit, however early the routers saturate.
  const wanted = [...planned.filter(load => load < high), tidy(1.1 * limit)];
  if (high === Infinity) wanted.push(tidy(1.3 * low));
  else if (high - low > closeEnough * limit) wanted.push(tidy((low + high) / 2));
  return wanted.find(load => load > 0 && !runs.some(run => run.load === load));
}

/** @param {Run[]} runs A whole sweep. @param {Limit} limit */
export function findingOf(runs, {text, standIn}) {
  const {low, high} = boundsOf(runs);
  const lp = `the LP says ${text}${standIn ? ` for ${standIn}, which stands in for this routing` : ""}.`;
  if (high === Infinity) {
    return low > 0 ? `It carries every load up to ${low}; ${lp}` : `No run was long enough to tell; ${lp}`;
  }
  const verb = runs.find(({load}) => load === high)?.status === "deadlock" ? "deadlocks" : "saturates";
  return `It ${verb} ${low > 0 ? `between ${low} and ${high}` : `already at ${high}`}; ${lp}`;
}
