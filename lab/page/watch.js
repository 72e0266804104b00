// The simulator: one run to watch at the slider's load, and measured runs for the latency curve.
import {drawCurve} from "./curve.js";
import {byId, rounded} from "./dom.js";
import {Engine} from "./engine.js";
import {requestOf} from "./question.js";
import {findingOf, highestLoad, nextLoad} from "./sweep.js";

/** @import {Catalogue, Frame, Question, Refusal, Request} from "./types.js" */
/** @import {Limit, Run} from "./sweep.js" */
/** @import {Store} from "./question.js" */

const millisecondsAFrame = 50;
const framesAveraged = 20;
const mostCurvesKept = 20;
const firstShareOfLimit = 0.6;
const sliderShareOfLimit = 1.5;

export class Watch {
  /** @type {Refusal | undefined} */
  refusal;
  /** @type {Request | undefined} */
  #request;
  /** @type {Limit} */
  #limit = {load: 0, text: "", standIn: ""};
  #live = new Engine();
  #measuring = new Engine();
  /** @type {Frame[]} */
  #frames = [];
  /** The runs of the latest questions, so that they outlast a look at something else. @type {Map<string, Run[]>} */
  #curves = new Map();
  #curveOf = "";
  #isMeasuring = false;
  #isPaused = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #nextFrame;
  #slider = /** @type {HTMLInputElement} */ (byId("load"));
  #speed = /** @type {HTMLSelectElement} */ (byId("speed"));

  /** @param {Catalogue} catalogue @param {Store} store @param {() => void} onNews */
  constructor(catalogue, store, onNews) {
    this.catalogue = catalogue;
    this.onNews = onNews;
    // Browsers limit how often the address may change, so that waits until the slider is let go.
    this.#slider.oninput = () => this.show({...store.question, load: this.#slider.value}, this.#limit);
    this.#slider.onchange = () => store.change({load: this.#slider.value}, "load");
    byId("restart").onclick = () => this.#start();
    byId("pause").onclick = () => {
      this.#pause(!this.#isPaused);
      if (!this.#isPaused && this.#nextFrame === undefined) this.#advance();
    };
  }

  get simulation() {
    return this.#request && {request: this.#request, frame: this.#frames.at(-1), json: this.#measured?.json};
  }

  /** @param {Question} question @param {Limit} limit */
  show(question, limit) {
    const firstLoad = rounded(firstShareOfLimit * limit.load, 2);
    const request = requestOf({load: firstLoad, ...question}, this.catalogue, "simulate");
    if (JSON.stringify([request, limit]) === JSON.stringify([this.#request, this.#limit])) return;
    this.#request = request;
    this.#limit = limit;
    const curveOf = JSON.stringify([{...request.options, load: ""}, request.files]);
    // The range must not follow the load while that is being dragged.
    if (curveOf !== this.#curveOf || this.#load > Number(this.#slider.max)) {
      const step = rounded(10 ** Math.floor(Math.log10(limit.load / 20)));
      const most = Math.min(Number(rounded(sliderShareOfLimit * limit.load, 2)), highestLoad(limit.load));
      Object.assign(this.#slider, {min: step, step, max: String(Math.max(most, this.#load || 0))});
    }
    this.#slider.value = byId("load-value").textContent = request.options.load;
    // The load that is being watched goes before a long run of the sweep.
    if (curveOf !== this.#curveOf || !this.#measured) this.#stopMeasuring();
    this.#curveOf = curveOf;
    this.#curves = new Map([...this.#curves].slice(-mostCurvesKept)).set(curveOf, this.#points);
    this.#start();
  }

  stop() {
    clearTimeout(this.#nextFrame);
    this.#live.cancel();
    this.#stopMeasuring();
    this.#request = this.refusal = undefined;
  }

  get #load() {
    return Number(this.#request?.options.load);
  }

  get #points() {
    return this.#curves.get(this.#curveOf) ?? [];
  }

  get #measured() {
    return this.#points.find(({load}) => load === this.#load);
  }

  #stopMeasuring() {
    this.#measuring.cancel();
    this.#isMeasuring = false;
    this.#curveOf = "";
  }

  /** @param {boolean} isPaused */
  #pause(isPaused) {
    this.#isPaused = isPaused;
    byId("pause").textContent = isPaused ? "Run" : "Pause";
  }

  #start() {
    clearTimeout(this.#nextFrame);
    this.#frames = [];
    this.refusal = undefined;
    this.#pause(false);
    this.#advance(this.#request);
    this.#tellRun();
    this.#tellCurve();
  }

  /** @param {Request} [request] Begins a new run. */
  async #advance(request) {
    // A timer that does nothing marks the frame as under way.
    this.#nextFrame = setTimeout(() => {});
    const started = performance.now();
    const {reply, refusal} = await this.#live.call("advance", {...request, cycles: Number(this.#speed.value)});
    this.refusal = refusal;
    if (reply) this.#frames = [...this.#frames.slice(1 - framesAveraged), reply];
    if (reply && request) this.#measure();
    this.#tellRun();
    this.onNews();
    if (!reply || reply.deadlock.length > 0) return;
    this.#nextFrame = setTimeout(() => (this.#isPaused ? (this.#nextFrame = undefined) : this.#advance()),
                                 started + millisecondsAFrame - performance.now());
  }

  async #measure() {
    if (this.#isMeasuring || !this.#request) return;
    const load = this.#measured || !(this.#load > 0) ? nextLoad(this.#points, this.#limit.load) : this.#load;
    this.#isMeasuring = load !== undefined;
    this.#tellCurve();
    if (load === undefined) return;
    const {options, files} = this.#request;
    const {reply, refusal} = await this.#measuring.call("measure", {options: {...options, load: String(load)}, files});
    this.#isMeasuring = false;
    if (refusal) {
      byId("curve").setAttribute("aria-busy", "false");
      return void (byId("finding").textContent = refusal.message);
    }
    const {status, latency} = JSON.parse(reply.json);
    this.#points.push({load, status, latency, json: reply.json});
    this.#measure();
    this.onNews();
  }

  #tellRun() {
    const frame = this.#frames.at(-1);
    const sum = (/** @type {(frame: Frame) => number} */ of) => this.#frames.reduce((total, one) => total + of(one), 0);
    const arrived = sum(one => one.arrived);
    const figures = {
      "cycle": frame?.cycle.toLocaleString("en"),
      "accepted": frame && (sum(one => one.accepted * one.cycles) / sum(one => one.cycles)).toFixed(3),
      "latency": arrived > 0 ? (sum(one => one.summedLatency) / arrived).toFixed(0) : undefined,
      "in-flight": frame?.inFlight.toLocaleString("en"),
    };
    for (const [id, text] of Object.entries(figures)) byId(id).textContent = text ?? "–";
    byId("router-used").textContent = !frame ? "" : `Each channel has ${frame.vcs} ${frame.vcs === 1 ? "VC" : "VCs"} ` +
      `of ${frame.bufferFlits} flits, and a packet has ${frame.packetFlits}.`;
    const cycle = frame?.deadlock.join(", ");
    const deadlock = cycle && `Deadlock. Each channel waits for the next, and the last for the first: ${cycle}.`;
    byId("run-fault").textContent = this.refusal?.message ?? deadlock ?? "";
    byId("pause").toggleAttribute("disabled", Boolean(cycle || this.refusal));
    for (const id of ["measured", "finding", "measurement"]) byId(id).hidden = this.refusal !== undefined;
  }

  #tellCurve() {
    byId("curve").replaceChildren(drawCurve(this.#points, this.#limit, this.#load || 0));
    const isDone = nextLoad(this.#points, this.#limit.load) === undefined;
    byId("curve").setAttribute("aria-busy", String(this.#isMeasuring || !isDone));
    byId("finding").textContent = isDone ? `Done. ${findingOf(this.#points, this.#limit)}`
                                         : `Looking for saturation: run ${this.#points.length + 1}…`;
    const point = this.#measured;
    const latency = point?.status === "stable" && point.latency;
    const verdict = (point?.status === "deadlock" ? "deadlocks" : `is ${point?.status}`) +
                    (latency ? `, with a mean latency of ${rounded(latency, 3)} cycles` : "");
    byId("measured").textContent = point ? `A full run at load ${point.load} ${verdict}.` : "Measuring…";
  }
}
