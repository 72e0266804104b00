// The library's replies about one question. It fetches what is wanted, in order, and drops work that no longer is.
import {Engine} from "./engine.js";

/** @import {Bounds, Outcome, Request} from "./types.js" */
/** @typedef {[call: string, details?: Record<string, string>]} Step */

/** The rest need these, so a refusal of either ends the inquiry. @type {Step[]} */
const firstSteps = [["network"], ["throughput"]];

export class Inquiry {
  /** @type {Bounds[]} */
  history = [];
  /** @type {Request} */
  request = {options: {}, files: {}};
  #asked = "";
  /** @type {Step[]} */
  #steps = [];
  /** @type {Map<string, Outcome>} */
  #outcomes = new Map();
  #running = "";

  /** @param {() => void} onNews @param {Engine} engine */
  constructor(onNews, engine = new Engine()) {
    this.onNews = onNews;
    this.engine = engine;
  }

  /** @param {Request} request @param {Step[]} laterSteps @returns {boolean} Whether the question is a new one. */
  want(request, laterSteps) {
    const isNew = JSON.stringify(request) !== this.#asked;
    if (isNew) {
      this.stop();
      this.#asked = JSON.stringify(request);
      this.request = request;
    }
    this.#steps = [...firstSteps, ...laterSteps];
    this.#proceed();
    return isNew;
  }

  stop() {
    this.engine.cancel();
    this.#outcomes.clear();
    this.history = [];
    this.#asked = this.#running = "";
  }

  /** Of the wanted step with that name. @param {string} call @returns {Outcome} */
  outcome(call) {
    return this.#outcomes.get(JSON.stringify(this.#steps.find(([name]) => name === call))) ?? {};
  }

  get refusal() {
    return this.outcome("network").refusal ?? this.outcome("throughput").refusal;
  }

  get isBusy() {
    return this.#running !== "";
  }

  #proceed() {
    const step = this.refusal ? undefined : this.#steps.find(one => !this.#outcomes.has(JSON.stringify(one)));
    const name = step ? JSON.stringify(step) : "";
    if (name === this.#running) return;
    this.#running = name;
    if (!step) return this.engine.cancel();
    const started = performance.now();
    this.engine.call(step[0], {...this.request, ...step[1]}, bounds => this.#record(bounds)).then(outcome => {
      performance.measure(step[0], {start: started});
      this.#outcomes.set(name, outcome);
      this.#proceed();
      this.onNews();
    });
  }

  /** Keeps steps about evenly spaced in their logarithm, and the latest. @param {Bounds} bounds */
  #record(bounds) {
    const [before, last] = [this.history.at(-2), this.history.at(-1)];
    if (last && bounds.step <= last.step) this.history = [];
    else if (before && last && last.step < 1.05 * before.step) this.history.pop();
    this.history.push(bounds);
    this.onNews();
  }
}
