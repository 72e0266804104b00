// One control, made from one of the library's parameter records.
import {button, html} from "./dom.js";
import {chooseFile} from "./files.js";

/** @import {Parameter} from "./types.js" */

const typingPause = 350;
let fieldCount = 0;

export class Field {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #typing;
  #error = html("p", {class: "error", role: "alert", id: `error-${++fieldCount}`, hidden: true});
  #control;
  /** About what the page itself would not take. It outranks the library's, and lasts until the value changes. */
  #ownComplaint = "";
  #complaint = "";
  #shown = "";

  /**
   * @param {Parameter} parameter
   * @param {(value: string, isTyped: boolean) => void} onChange
   * @param {{meanings?: Record<string, string>, onFile?: (file: File) => void,
   *   faultOf?: (value: string) => string}} extras
   */
  constructor(parameter, onChange, {meanings = {}, onFile, faultOf = () => ""} = {}) {
    const id = `field-${fieldCount}`;
    const control = (this.#control = controlFor(parameter, meanings));
    Object.assign(control, {id, name: parameter.name});
    control.setAttribute("aria-describedby", `${id}-help ${this.#error.id}`);
    const help = html("span", {class: "help", id: `${id}-help`}, parameter.help);
    this.element = html("div", {class: "field"}, html("label", {for: id}, parameter.name), control, help);

    const isText = control.type === "text";
    this.element.classList.toggle("is-short", isText && parameter.valueName.length === 1);
    const commit = () => {
      clearTimeout(this.#typing);
      this.#typing = undefined;
      this.refuse(faultOf(this.#value));
      if (!this.#ownComplaint) onChange(this.#value, isText);
    };
    control.addEventListener("change", commit);
    if (isText) {
      control.addEventListener("input", () => {
        clearTimeout(this.#typing);
        this.#typing = setTimeout(commit, typingPause);
      });
      control.setAttribute("list", `${id}-list`);
      const hints = Object.entries(meanings).map(([value, meaning]) => html("option", {value}, meaning));
      if (hints.length > 0) this.element.append(html("datalist", {id: `${id}-list`}, ...hints));
    }
    if (onFile && parameter.valueName === "FILE") help.prepend(button("Choose a file", () => chooseFile(onFile)));
    this.element.append(this.#error);
  }

  get #value() {
    const control = this.#control;
    if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked ? "true" : "";
    return control.value.trim();
  }

  /** Leaves alone what is being typed. @param {string} value */
  show(value) {
    const control = this.#control;
    if (value !== this.#shown) this.refuse("");
    this.#shown = value;
    if (this.#typing !== undefined || this.#ownComplaint || this.#value === value) return;
    if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = value === "true";
    else control.value = value;
  }

  /** @param {string} message The page's own, or empty for none. */
  refuse(message) {
    this.#ownComplaint = message;
    this.complain(this.#complaint);
  }

  /** @param {string} complaint The library's, or empty for none. */
  complain(complaint) {
    this.#complaint = complaint;
    const message = this.#ownComplaint || complaint;
    if (this.#error.textContent === message) return;
    this.#error.textContent = message;
    this.#error.hidden = !message;
    this.#control.setAttribute("aria-invalid", String(message !== ""));
    if (message) this.element.closest("details")?.setAttribute("open", "");
  }
}

/** @param {Parameter} parameter @param {Record<string, string>} meanings */
function controlFor({valueName, choices, fallback}, meanings) {
  if (valueName === "") return html("input", {type: "checkbox"});
  const values = valueName === "BOOL" ? ["true", "false"] : choices;
  if (values.length === 0) {
    return html("input", {type: "text", placeholder: fallback, spellcheck: "false", autocapitalize: "off",
                          autocomplete: "off"});
  }
  const options = values.map(value =>
    html("option", {value}, meanings[value] ? `${value}: ${meanings[value]}` : value));
  return html("select", {}, html("option", {value: ""}, fallback ? `default (${fallback})` : "default"), ...options);
}
