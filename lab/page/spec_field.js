// A network, a pattern or a routing: a list to choose from, a field for each key, and the whole spec as text.
import {html} from "./dom.js";
import {Field} from "./field.js";
import {readOwnFile} from "./files.js";
import {bytesPrefix} from "./question.js";
import {faultOf, nameOf, valueOf, withoutNamedFailures, withValue} from "./spec.js";

/** @import {Form, Parameter, Question, SpecKind} from "./types.js" */

export class SpecField {
  #spec = "";
  /** @type {Form | undefined} */
  #form;
  /** @type {Map<string, Field>} */
  #keys = new Map();
  /** What each form was last, for a return to it. @type {Map<string, string>} */
  #lastSpecs = new Map();
  #summary = html("p", {class: "help"});
  #ownKeys = html("div");
  #otherKeys = html("div");

  /**
   * @param {Parameter} parameter @param {SpecKind} kind @param {{title: string, more: string}} words
   * @param {(changes: Question, cause?: string) => void} change
   */
  constructor(parameter, kind, words, change) {
    this.parameter = parameter;
    this.kind = kind;
    this.change = change;
    const option = (/** @type {Form} */ {name, hasLp}) =>
      html("option", {value: name}, name + (name === "file" ? " of your own" : hasLp === false ? " (simulator)" : ""));
    this.list = html("select", {"aria-label": words.title, name: `${parameter.name}-form`},
                     html("option", {value: "", hidden: true}, "as written below"), ...kind.forms.map(option));
    if (kind.presets.length > 0) this.list.append(html("optgroup", {label: "Presets"}, ...kind.presets.map(option)));
    this.list.addEventListener("change", () => this.#choose(this.list.value));
    this.whole = new Field({...parameter, choices: [], help: ""}, spec => this.#set(spec, parameter.name));
    this.whole.element.classList.add("whole");
    this.more = html("details", {}, html("summary", {}, words.more), this.#otherKeys);
    this.element = html("fieldset", {id: `${parameter.name}-fields`}, html("legend", {}, words.title), this.list,
                        this.#summary, this.#ownKeys, this.whole.element, this.more);
  }

  /** @param {string} spec */
  show(spec) {
    this.#spec = spec || this.parameter.fallback;
    const form = [...this.kind.forms, ...this.kind.presets].find(({name}) => name === nameOf(this.#spec));
    if (form !== this.#form || this.#keys.size === 0) this.#offerKeys(form);
    if (form) this.#lastSpecs.set(form.name, this.#spec);
    this.list.value = form?.name ?? "";
    this.whole.show(spec);
    for (const [key, field] of this.#keys) field.show(valueOf(this.#spec, key, key === form?.keys[0]?.name));
  }

  /** @param {string} message */
  complain(message) {
    this.whole.complain(message);
  }

  /** Without `specFor`, the file is the whole network or matrix. @param {File} file */
  async takeFile(file, specFor = (/** @type {string} */ name) => `file:${name}`) {
    try {
      const {name, base64} = await readOwnFile(file);
      this.whole.refuse("");
      this.change({[this.parameter.name]: specFor(name), [bytesPrefix + name]: base64});
    } catch (error) {
      this.whole.refuse(/** @type {Error} */ (error).message);
      this.whole.element.scrollIntoView({block: "nearest"});
    }
  }

  /** @param {string} spec @param {string} [cause] */
  #set(spec, cause) {
    this.change({[this.parameter.name]: spec}, cause);
  }

  /** @param {string} name */
  #choose(name) {
    const example = this.kind.forms.find(form => form.name === name)?.example ?? name;
    this.#set(this.#lastSpecs.get(name) ?? example);
  }

  /** @param {Form | undefined} form */
  #offerKeys(form) {
    this.#form = form;
    this.#keys.clear();
    this.#summary.textContent = form?.summary ?? "";
    const own = form?.keys ?? [];
    const keys = [...own, ...this.kind.commonKeys.filter(key => !own.some(({name}) => name === key.name))];
    const elements = keys.map(key => {
      const edited = (/** @type {string} */ value) => {
        const spec = withValue(this.#spec, key.name, value, key === own[0]);
        return spec === this.#spec || /^(fail|remove)-/.test(key.name) ? spec : withoutNamedFailures(spec);
      };
      const field = new Field(key, (value, isTyped) => this.#set(edited(value), isTyped ? key.name : ""),
                              {onFile: file => this.takeFile(file, edited), faultOf});
      this.#keys.set(key.name, field);
      return field.element;
    });
    // People change the keys that the example gives, and a first key that has no default.
    const isMain = (/** @type {number} */ at) =>
      at < own.length && ((at === 0 && !own[0].fallback) || own[at].name === "encoding" ||
                          valueOf(form?.example ?? "", own[at].name) !== "");
    this.#ownKeys.replaceChildren(...elements.filter((_, at) => isMain(at)));
    this.#otherKeys.replaceChildren(...elements.filter((_, at) => !isMain(at)));
    this.more.hidden = this.#otherKeys.childElementCount === 0;
  }
}
