// The fields of the question.
import {byId, html} from "./dom.js";
import {Field} from "./field.js";
import {acceptDrops} from "./files.js";
import {SpecField} from "./spec_field.js";

/** @import {Catalogue, Parameter, Question, Refusal} from "./types.js" */
/** @import {Store} from "./question.js" */

/** @type {Record<string, {title: string, more: string}>} */
const specWords = {
  topology: {title: "Network", more: "Failures and other keys"},
  traffic: {title: "Traffic", more: "Keys of the pattern"},
  routing: {title: "Routing", more: "Keys of the routing"},
};
const mainOptions = ["model", "router", "vcs", "no-vc-classes"];

export class Form {
  /** @type {Map<string, Field | SpecField>} */
  #fields = new Map();

  /** @param {Catalogue} catalogue @param {Store} store */
  constructor(catalogue, store) {
    const {throughput, simulate} = catalogue.commands;
    /** @param {Parameter} parameter */
    const specField = parameter => {
      // A chosen flow names routers of the network that it was chosen on.
      const dropped = /** @type {Question} */ (parameter.name === "topology" ? {flow: ""} : {});
      const field = new SpecField(parameter, catalogue.specs[parameter.name], specWords[parameter.name],
                                  (changes, cause) => store.change({...changes, ...dropped}, cause));
      this.#fields.set(parameter.name, field);
      return field.element;
    };
    /** @param {Parameter} parameter */
    const plainField = parameter => {
      const {name} = parameter;
      const field = new Field(parameter, (value, isTyped) => store.change({[name]: value}, isTyped ? name : ""),
                              {meanings: catalogue.meanings[name]});
      this.#fields.set(name, field);
      return field.element;
    };
    /** @param {string} title @param {Parameter[]} parameters */
    const group = (title, parameters) => {
      const rest = parameters.filter(({name}) => !this.#fields.has(name) && name !== "load");
      return html("fieldset", {}, html("legend", {}, title),
                  ...rest.filter(({name}) => mainOptions.includes(name)).map(plainField),
                  html("details", {}, html("summary", {}, "Other options"),
                       ...rest.filter(({name}) => !mainOptions.includes(name)).map(plainField)));
    };
    byId("glance").before(...throughput.filter(({name}) => name in specWords).map(specField));
    byId("placement-field").append(...throughput.filter(({name}) => name === "placement").map(plainField));
    byId("glance").before(group("Model", throughput));
    byId("router-fields").append(group("Router", simulate));
    acceptDrops((option, file) => {
      store.change({lesson: ""});
      /** @type {SpecField} */ (this.#fields.get(option)).takeFile(file);
    });
  }

  /** @param {Question} question */
  show(question) {
    for (const [name, field] of this.#fields) field.show(question[name] ?? "");
  }

  /** @param {Refusal | undefined} refusal */
  complain(refusal) {
    for (const [name, field] of this.#fields) field.complain(refusal?.field === name ? refusal.message : "");
  }
}
