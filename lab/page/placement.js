// Where a job's ranks run. A student can edit the list, or have the library search for a better one.
import {byId, rounded} from "./dom.js";
import {Engine} from "./engine.js";
import {requestOf, textPrefix} from "./question.js";

/** @import {Catalogue, Question} from "./types.js" */
/** @import {Store} from "./question.js" */

const fileName = "placement.txt";

export class Placement {
  #engine = new Engine();
  #list = /** @type {HTMLTextAreaElement} */ (byId("placement-list"));
  /** The question that the message is about. */
  #subject = "";

  /** @param {Catalogue} catalogue @param {Store} store */
  constructor(catalogue, store) {
    this.catalogue = catalogue;
    this.store = store;
    byId("use-placement").onclick = () => this.#use(this.#list.value);
    byId("improve-placement").onclick = () => this.#improve();
  }

  /** @param {Question} question */
  show(question) {
    const subject = JSON.stringify(requestOf(question, this.catalogue, "throughput"));
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.#engine.cancel();
    this.#tell("");
    this.#list.value = question[textPrefix + fileName]?.trim().replaceAll("\n", " ") ?? "";
    if (question.placement) byId("placement").setAttribute("open", "");
  }

  /** @param {string} message */
  #tell(message, isBusy = false) {
    byId("placement-news").textContent = message;
    byId("improve-placement").toggleAttribute("disabled", isBusy);
  }

  /** @param {string} list */
  #use(list) {
    const lines = list.replace(/#.*/g, "").match(/[^\s,]+/g) ?? [];
    this.store.change(lines.length > 0 ? {placement: fileName, [textPrefix + fileName]: lines.join("\n") + "\n"}
                                       : {placement: ""});
  }

  async #improve() {
    this.#tell("Searching…", true);
    const request = requestOf(this.store.question, this.catalogue, "throughput");
    const {reply, refusal} = await this.#engine.call("place", request);
    if (refusal) return this.#tell(refusal.message);
    this.#use(reply.list);
    const {before, after} = JSON.parse(reply.json);
    this.#tell(`With the ranks in order the channels carry ${rounded(before)}, and with this list ${rounded(after)}.`);
  }
}
