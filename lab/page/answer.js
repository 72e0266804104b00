// One question's answer: the throughput, the picture, the explanation and the calls. The pinned one is another.
import {callElements, callsOf} from "./calls.js";
import {html, rounded, save} from "./dom.js";
import {Inquiry} from "./inquiry.js";
import {Picture} from "./picture.js";
import {requestOf} from "./question.js";
import {readoutElements} from "./readout.js";
import {reportElements} from "./report.js";
import {bareScene, flowScene, loadScene, priceScene, queueScene} from "./scenes.js";

/** @import {Catalogue, Flow, Frame, Network, Outcome, Partner, Question, Request, Solved} from "./types.js" */
/** @import {Engine} from "./engine.js" */
/** @import {Step} from "./inquiry.js" */
/** @import {Actions} from "./targets.js" */
/** @typedef {{view: string, flow: string, show: string, picked: string}} Interest What is being looked at. */

/** A quick answer replaces the last in one go, with no empty picture between them. */
const patience = 200;

export class Answer {
  /** @type {Interest} */
  #interest = {view: "loads", flow: "", show: "", picked: ""};
  /** @type {{request: Request, frame?: Frame, json?: string} | undefined} */
  #simulation;
  #askedAt = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #nextRender;
  /** What each part last showed, so that it is rebuilt only for a change. @type {Map<Element, string>} */
  #contents = new Map();

  /**
   * @param {HTMLElement} element @param {Catalogue} catalogue @param {() => void} onRender
   * @param {{actions?: Actions, engine?: Engine}} extras
   */
  constructor(element, catalogue, onRender, {actions, engine} = {}) {
    this.element = element;
    this.catalogue = catalogue;
    this.onRender = onRender;
    this.inquiry = new Inquiry(() => this.#renderSoon(), engine);
    this.picture = new Picture(catalogue.heat, actions);
    this.#part("picture").prepend(this.picture.element);
  }

  /** @param {Question} question @param {Interest} interest */
  show(question, interest) {
    this.#interest = interest;
    const {view, flow, show, picked} = interest;
    /** @type {Step[]} */
    const steps = [["explain", {show}]];
    if (view === "paths") steps.unshift(["flow", {flow}]);
    if (picked) steps.push(["partners", {router: picked}]);
    const isNew = this.inquiry.want(requestOf(question, this.catalogue.commands.throughput), steps);
    if (isNew) this.#simulation = undefined;
    if (this.inquiry.isBusy) this.#askedAt = performance.now();
    this.element.ariaBusy = "true";
    this.#renderSoon();
  }

  /** @param {{request: Request, frame?: Frame, json?: string} | undefined} simulation */
  showSimulation(simulation) {
    this.#simulation = simulation;
    this.#drawPicture();
    this.#writeCalls();
  }

  /** @returns {Network | undefined} */
  get network() {
    return this.inquiry.outcome("network").reply;
  }

  /** Of the router that was clicked first. @returns {Partner[]} */
  get partners() {
    return this.inquiry.outcome("partners").reply ?? [];
  }

  /** The JSON of `throughput`. @returns {Record<string, any> | undefined} */
  get result() {
    const {reply} = this.inquiry.outcome("throughput");
    return reply && JSON.parse(reply.json);
  }

  savePicture() {
    const limit = this.result ? `: throughput ${rounded(this.result.throughput)}` : "";
    const file = this.picture.asFile(this.#subject + limit);
    if (file) save(`loadline-${this.#interest.view}.svg`, "image/svg+xml", file);
  }

  /** What the calls below the picture print. @returns {string | undefined} */
  get json() {
    return this.#simulation ? this.#simulation.json : this.inquiry.outcome("throughput").reply?.json;
  }

  get #subject() {
    const {options} = this.inquiry.request;
    const fallback = (/** @type {string} */ key) =>
      options[key] ?? this.catalogue.commands.throughput.find(({name}) => name === key)?.fallback;
    const {minimal} = options, model = this.result?.model;
    const details = [minimal && `minimal ${minimal}`, model && `model ${model}`].filter(Boolean).join(", ");
    return `${fallback("topology")} under ${fallback("traffic")} traffic, with ${fallback("routing")} routing` +
           (details && ` (${details})`);
  }

  /** @param {string} name */
  #part(name) {
    return /** @type {HTMLElement} */ (this.element.querySelector(`.${name}`));
  }

  /** @param {string} name @param {unknown} content @param {() => (Node | string)[]} make */
  #fill(name, content, make) {
    const part = this.#part(name);
    if (this.#contents.get(part) === JSON.stringify([content])) return;
    this.#contents.set(part, JSON.stringify([content]));
    part.replaceChildren(...make());
  }

  #renderSoon() {
    const render = () => {
      clearTimeout(this.#nextRender);
      this.#nextRender = undefined;
      this.#render();
    };
    if (!this.inquiry.isBusy) return render();
    const frame = 50;
    this.#nextRender ??= setTimeout(render, Math.max(frame, this.#askedAt + patience - performance.now()));
  }

  #render() {
    const {refusal, history, isBusy} = this.inquiry;
    const result = this.result;
    this.element.ariaBusy = String(isBusy);
    this.element.classList.toggle("is-refused", refusal !== undefined);
    this.#part("subject").textContent = this.#subject;
    this.#fill("refusal", refusal, () => !refusal ? [] : [
      refusal.message, refusal.isTooLarge ? ". The command line below takes far larger networks." : ""]);
    this.#fill("readout", [refusal, result, history], () => (refusal ? [] : readoutElements(result, history)));
    this.#part("facts").textContent = this.#facts().join(" · ");
    this.#drawPicture();
    this.#explain();
    this.#writeCalls();
    this.onRender();
  }

  #facts() {
    const {network, result} = this;
    if (!network) return [];
    const facts = [`${network.routers} routers`, `${network.terminals} terminals`];
    const {reply} = this.inquiry.outcome("explain");
    const explained = reply && JSON.parse(reply.json);
    if (result?.fraction_of_capacity) facts.push(`${rounded(result.fraction_of_capacity, 3)} of capacity`);
    if (explained) {
      facts.push(`${rounded(explained.mean_hops, 3)} hops on average`,
                 `${Math.round(100 * explained.minimal_fraction)}% goes minimally`);
    }
    if (network.standIn) facts.push(`only the simulator runs this routing, so the LP is that of ${network.standIn}`);
    return facts;
  }

  #scene() {
    const {view} = this.#interest;
    // The explanation's routing has the fewest hops, and its prices treat like channels alike.
    /** @type {Solved | undefined} */
    const solved = this.inquiry.outcome("explain").reply ?? this.inquiry.outcome("throughput").reply;
    /** @type {Flow | undefined} */
    const flow = this.inquiry.outcome("flow").reply;
    const frame = this.#simulation?.frame;
    if (view === "queues") return frame ? queueScene(frame) : bareScene();
    if (view === "paths") return flow ? flowScene(flow) : bareScene();
    if (!solved) return bareScene();
    return view === "prices" ? priceScene(solved.prices) : loadScene(solved.loads);
  }

  #drawPicture() {
    if (this.network) this.picture.show(this.network.shapes, this.#scene());
    else if (!this.inquiry.isBusy) this.picture.hide();
    this.picture.markPicked(this.#interest.picked, this.partners.map(({dot}) => dot));
  }

  #explain() {
    const isFlow = this.#interest.view === "paths";
    /** @type {Outcome} */
    const {reply, refusal} = this.inquiry.outcome(isFlow ? "flow" : "explain");
    this.#fill("explanation", [reply?.items, refusal, reply?.isAlone], () => {
      if (refusal) return [html("p", {class: "error", role: "alert"}, refusal.message)];
      if (!reply) return [html("p", {class: "help"}, "Working it out…")];
      const alone = `This traffic sends nothing from ${reply.from} to ${reply.to}. These are the paths that such a ` +
                    "flow would take if it had the network to itself.";
      return [...(reply.isAlone ? [html("p", {class: "notice"}, alone)] : []), ...reportElements(reply.items)];
    });
  }

  #writeCalls() {
    const command = this.#simulation ? "simulate" : "throughput";
    const {options, files} = this.#simulation?.request ?? this.inquiry.request;
    const standIn = this.#simulation ? "" : this.network?.standIn;
    const request = {options: standIn ? {...options, routing: standIn} : options, files};
    const calls = callsOf(command, this.catalogue.commands[command], request);
    this.#fill("calls", calls, () => callElements(calls, Object.keys(files)));
  }
}
