// One question's answer: the throughput, the picture, the explanation and the calls. The pinned one is another.
import {callElements, callsOf} from "./calls.js";
import {html, rounded, save} from "./dom.js";
import {Inquiry} from "./inquiry.js";
import {Picture} from "./picture.js";
import {fileNames, requestOf} from "./question.js";
import {boundElements, throughputText} from "./readout.js";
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
    const isNew = this.inquiry.want(requestOf(question, this.catalogue, "throughput"), steps);
    if (isNew) this.#simulation = undefined;
    if (this.inquiry.isBusy) this.#askedAt = performance.now();
    this.element.setAttribute("aria-busy", "true");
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

  /** As the page shows it. */
  get throughput() {
    const {result} = this;
    return result && throughputText(result, Number(this.#option("gap")));
  }

  /** The routing that the LP solved, if only the simulator runs the one that was asked for. */
  get standIn() {
    return this.network?.implied.routing ?? "";
  }

  savePicture() {
    const limit = this.result ? `: ${this.standIn ? "stand-in throughput" : "throughput"} ${this.throughput}` : "";
    const file = this.picture.asFile(`${this.#subject}${limit}. ${this.#standInNotice}`);
    if (file) save(`loadline-${this.#interest.view}.svg`, "image/svg+xml", file);
  }

  /** What the calls below the picture print. @returns {string | undefined} */
  get json() {
    return this.#simulation ? this.#simulation.json : this.inquiry.outcome("throughput").reply?.json;
  }

  /** What the LP was given. @param {string} key */
  #option(key) {
    return this.inquiry.request.options[key] ?? this.network?.implied[key] ??
           this.catalogue.commands.throughput.find(({name}) => name === key)?.fallback;
  }

  get #standInNotice() {
    if (!this.standIn) return "";
    return `Only the simulator runs ${this.#option("routing")}. The LP's figures and pictures are those of ` +
           `${this.standIn}, which stands in for it.`;
  }

  get #subject() {
    const {options} = this.inquiry.request;
    const {minimal} = options, model = this.result?.model;
    const details = [minimal && `minimal ${minimal}`, model && `model ${model}`].filter(Boolean).join(", ");
    return `${this.#option("topology")} under ${this.#option("traffic")} traffic, with ${this.#option("routing")} ` +
           "routing" + (details && ` (${details})`);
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
    this.element.setAttribute("aria-busy", String(isBusy));
    this.element.classList.toggle("is-refused", refusal !== undefined);
    this.#part("subject").textContent = this.#subject;
    this.#fill("refusal", refusal, () => !refusal ? [] : [
      refusal.message, refusal.isTooLarge ? ". The command line below takes far larger networks." : ""]);
    this.#fill("readout", [refusal, result, history], () => (refusal ? [] : boundElements(result, history)));
    this.#part("measure").textContent = this.standIn ? "Stand-in" : "Throughput";
    this.#part("throughput").textContent = refusal ? "none" : this.throughput ?? "solving…";
    this.#part("stand-in").textContent = this.#standInNotice;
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
    if (result?.mean_hops) facts.push(`${rounded(result.mean_hops, 3)} hops on average`);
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
      const alone = `This traffic sends nothing from ${reply.from} to ${reply.to}. These are the paths that one ` +
                    "packet would take through an empty network.";
      return [...(reply.isAlone ? [html("p", {class: "notice"}, alone)] : []), ...reportElements(reply.items)];
    });
  }

  #writeCalls() {
    const command = this.#simulation ? "simulate" : "throughput";
    const {options, files} = this.#simulation?.request ?? this.inquiry.request;
    const request = {options: {...options, ...(this.#simulation ? {} : this.network?.implied)}, files};
    const calls = callsOf(command, this.catalogue.commands[command], request);
    this.#fill("calls", calls, () => callElements(calls, fileNames(files)));
  }
}
