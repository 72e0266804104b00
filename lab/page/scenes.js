// What the picture can show: the meaning of its colours, in numbers and in words.
import {rounded} from "./dom.js";

/** @import {Flow, Frame, Layer} from "./types.js" */

/**
 * @typedef {object} Scene
 * @property {string} title
 * @property {(line: number) => string} describe
 * @property {{shares: Layer, label: string, ticks: [number, string][], none: string}} [heat] Shares are from 0 to 1.
 * @property {Flow} [flow]
 * @property {Layer} [stuck] Above 0 on a deadlock's cycle.
 */

const quarters = [0, 0.25, 0.5, 0.75, 1];

/** @returns {Scene} */
export const bareScene = () => ({title: "The network", describe: () => ""});

/** @param {Layer} shares @returns {Scene} */
export const loadScene = shares => ({
  title: "Channel use",
  describe: line => `${Math.round(100 * shares[line])}% full`,
  heat: {shares, label: "Share of a channel's capacity in use, at saturation", none: "idle",
         ticks: quarters.map(share => [share, `${100 * share}%`])},
});

/** @param {Layer} shares @returns {Scene} */
export const priceScene = shares => ({
  title: "Channel prices",
  describe: line => `price ${Number(shares[line].toFixed(3))}`,
  heat: {shares, label: "Price for one flit, with the highest as 1", none: "free",
         ticks: quarters.map(share => [share, String(share)])},
});

/** @param {Flow} flow @returns {Scene} */
export const flowScene = flow => ({
  title: `Paths from ${flow.from} to ${flow.to}`,
  describe: line => `${Number((100 * flow.all[line]).toFixed(1))} of 100 flits`,
  flow,
});

/** The scale is by square roots, so that short queues show too. @param {Frame} frame @returns {Scene} */
export const queueScene = ({queues, room, stuck, deadlock}) => ({
  title: deadlock.length > 0 ? "Deadlock" : "Simulated queues",
  describe: line => `${queues[line]} flits`,
  heat: {shares: queues.map(flits => Math.sqrt(flits / room)), label: "Flits in the channel's buffers", none: "empty",
         ticks: [0, 0.5, 1].map(share => [share, rounded(room * share * share, 3)])},
  stuck: deadlock.length > 0 ? stuck : undefined,
});
