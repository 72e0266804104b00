// Where a job's ranks run. A student can edit the list.
import {byId} from "./dom.js";
import {requestOf, textPrefix} from "./question.js";

/** @import {Catalogue, Question} from "./types.js" */
/** @import {Store} from "./question.js" */

const fileName = "placement.txt";

export class Placement {
  #list = /** @type {HTMLTextAreaElement} */ (byId("placement-list"));
  /** The question that the list belongs to. */
  #subject = "";

  /** @param {Catalogue} catalogue @param {Store} store */
  constructor(catalogue, store) {
    this.catalogue = catalogue;
    this.store = store;
    byId("use-placement").onclick = () => this.#use(this.#list.value);
  }

  /** @param {Question} question */
  show(question) {
    const subject = JSON.stringify(requestOf(question, this.catalogue, "throughput"));
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.#list.value = question[textPrefix + fileName]?.trim().replaceAll("\n", " ") ?? "";
    if (question.placement) byId("placement").setAttribute("open", "");
  }

  /** @param {string} list */
  #use(list) {
    const lines = list.replace(/#.*/g, "").match(/[^\s,]+/g) ?? [];
    this.store.change(lines.length > 0 ? {placement: fileName, [textPrefix + fileName]: lines.join("\n") + "\n"}
                                       : {placement: ""});
  }
}
