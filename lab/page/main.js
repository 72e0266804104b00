// Joins the parts. Every change goes to the URL, and from there to each of them.
import {Answer} from "./answer.js";
import {Controls, interestOf, views} from "./controls.js";
import {button, byId, copyButton, rounded, save} from "./dom.js";
import {Engine, loadLibrary} from "./engine.js";
import {Form} from "./form.js";
import {Lessons} from "./lessons.js";
import {Placement} from "./placement.js";
import {fileNames, pinnedIn, Store, strayKeys} from "./question.js";
import {valueOf, withFailure, withOnlyFailures} from "./spec.js";
import {Watch} from "./watch.js";

/** @import {Catalogue, Question} from "./types.js" */

class Lab {
  #store = new Store();
  /** @type {Question} */
  #question = {};
  /** The first router of a pair, until the second is clicked. */
  #picked = "";

  /** @param {Catalogue} catalogue @param {Engine} engine */
  constructor(catalogue, engine) {
    const store = this.#store;
    this.catalogue = catalogue;
    const failed = () => this.current.network?.shapes.failed;
    const actions = {
      fail: (/** @type {string} */ link) => store.change({topology: withFailure(store.question.topology, link)}),
      restore: (/** @type {string} */ link) => this.#failOnly(failed()?.filter(other => other !== link)),
      // A dot may hold several routers. One that the first sends to is the likeliest to be meant.
      pick: (/** @type {string} */ router, /** @type {number} */ dot) =>
        this.#pick(this.current.partners.find(partner => partner.dot === dot)?.router ?? router),
    };
    /** @type {Answer} */
    this.current = new Answer(byId("current"), catalogue, () => this.#follow(), {actions, engine});
    this.pinned = new Answer(byId("pinned"), catalogue, () => this.#compare());
    this.watch = new Watch(catalogue, store, () => this.#showRun());
    this.form = new Form(catalogue, store);
    this.controls = new Controls(catalogue, store);
    this.placement = new Placement(catalogue, store);
    this.lessons = new Lessons(store);

    byId("pin").onclick = () => store.pin(this.current.inquiry.request);
    byId("unpin").onclick = () => store.pin(undefined);
    byId("restore").onclick = () => this.#failOnly([]);
    byId("save-svg").onclick = () => this.current.savePicture();
    byId("save-json").onclick = () => save("loadline.json", "application/json", this.current.json ?? "");
    byId("share").append(copyButton("Copy link", () => location.href));
    addEventListener("keydown", ({key}) => key === "Escape" && this.#picked && this.#pick(this.#picked));
    // A shorter answer would otherwise scroll the page, and move the picture from under the pointer.
    const {element: figure} = this.current.picture;
    const body = /** @type {HTMLElement} */ (figure.closest(".body"));
    figure.addEventListener("click", () => (body.style.minHeight = `${body.offsetHeight}px`), {capture: true});
    byId("side").addEventListener("click", () => (body.style.minHeight = ""));
    byId("version").textContent = catalogue.version;
    document.body.classList.remove("is-loading");
    store.watch(question => {
      this.#picked = "";
      this.#show(question);
    });
  }

  /** @param {Question} question */
  #show(question) {
    this.#question = question;
    const interest = interestOf(question);
    const pinned = pinnedIn(question);
    document.title = `${question.topology} · Loadline lab`;
    this.controls.show(question);
    this.form.show(question);
    this.placement.show(question);
    this.lessons.show(question.lesson ?? "");
    this.#tellStrays(question);
    byId("pinned").hidden = !pinned;
    byId("pin").textContent = pinned ? "Pin this instead" : "Pin to compare";
    this.current.show(question, {...interest, picked: this.#picked});
    if (!this.current.result) this.watch.stop();
    if (pinned) this.pinned.show(pinned, {...interest, view: interest.view.replace("queues", "loads"), picked: ""});
    else this.pinned.inquiry.stop();
  }

  /** No field shows these parts of a link, so none could clear them. @param {Question} question */
  #tellStrays(question) {
    const keys = strayKeys(question, this.catalogue);
    const faults = keys.map(key => `The link has the key "${key}", which the lab does not know.`);
    if (question.view && !views.includes(question.view)) {
      keys.push("view");
      faults.push(`The link has the view "${question.view}", which is none of ${views.join(", ")}.`);
    }
    const remove = () => this.#store.change(Object.fromEntries(keys.map(key => [key, ""])));
    byId("link-fault").replaceChildren(...(keys.length > 0 ? [faults.join(" "), button("Leave it out", remove)] : []));
  }

  /** @param {string[] | undefined} links */
  #failOnly(links) {
    if (links) this.#store.change({topology: withOnlyFailures(this.#question.topology, links)});
  }

  /** @param {string} router */
  #pick(router) {
    const first = this.#picked;
    this.#picked = first ? "" : router;
    if (first && first !== router) this.#store.change({view: "paths", flow: `${first},${router}`});
    this.#show(this.#question);
  }

  /** What depends on the current answer. */
  #follow() {
    const limit = this.current.result?.throughput;
    const {throughput: text = "", standIn} = this.current;
    if (this.#question.view === "queues" && limit > 0) this.watch.show(this.#question, {load: limit, text, standIn});
    else this.watch.stop();
    this.#showRun();
    this.#compare();
    const namesFailures = valueOf(this.#question.topology, "remove-links") !== "";
    byId("restore").hidden = !namesFailures && !this.current.network?.shapes.failed.length;
    byId("pin").toggleAttribute("disabled", limit === undefined);
    byId("save-svg").toggleAttribute("disabled", !this.current.network);
    const wait = this.current.inquiry.refusal ? "No answer: see why" : "Solving…";
    byId("glance").textContent = limit === undefined ? wait : `${standIn ? "Stand-in" : "Throughput"} ${text}`;
  }

  #showRun() {
    this.current.showSimulation(this.watch.simulation);
    const refusal = this.current.inquiry.refusal ?? this.watch.refusal;
    const used = fileNames(this.current.inquiry.request.files);
    const unused = fileNames(this.#store.files).filter(name => !used.includes(name));
    const lacksFile = refusal && unused.length > 0 && /^file\b/.test(this.#question[refusal.field] ?? "");
    const hint = lacksFile ? `. The page still holds ${unused.join(", ")}.` : "";
    this.form.complain(refusal && {...refusal, message: refusal.message + hint});
    byId("save-json").toggleAttribute("disabled", !this.current.json);
  }

  #compare() {
    const ratio = this.current.result?.throughput / this.pinned.result?.throughput;
    byId("comparison").textContent = Number.isFinite(ratio) ? `${rounded(ratio, 3)} times the pinned throughput` : "";
  }
}

async function open() {
  await loadLibrary();
  const engine = new Engine();
  const {reply, refusal} = await engine.call("catalogue");
  if (refusal) throw new Error(refusal.message);
  new Lab(reply, engine);
  byId("glance").onclick = () => byId("answers").scrollIntoView();
}

open().catch(error => {
  byId("loading").textContent =
    `The lab could not start (${error.message}). It needs a browser from 2024 or later, with WebAssembly switched on.`;
});
