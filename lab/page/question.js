// The page's whole state, which lives in the URL.
import {fromFragment, toFragment} from "./fragment.js";

/** @import {Parameter, Question, Request} from "./types.js" */

const example = {topology: "dragonfly:p=2,a=4,h=2", traffic: "adversarial", routing: "ugal"};
export const filePrefix = "file.";
const pinPrefix = "pinned.";

/** @param {Question} question @param {string} prefix @returns {Question} */
function under(question, prefix) {
  const entries = Object.entries(question).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(entries.map(([key, value]) => [key.slice(prefix.length), value]));
}

/** @param {Question} question @param {string} prefix @returns {Question} */
const prefixed = (question, prefix) =>
  Object.fromEntries(Object.entries(question).map(([key, value]) => [prefix + key, value]));

/** The files that one of `options` names. @param {Question} question @param {Question} options */
function filesFor(question, options) {
  const isNamed = (/** @type {string} */ name) => Object.values(options).some(value => value.includes(name));
  return Object.fromEntries(Object.entries(under(question, filePrefix)).filter(([name]) => isNamed(name)));
}

/** What a command takes of a question. @param {Question} question @param {Parameter[]} parameters @returns {Request} */
export function requestOf(question, parameters) {
  const given = parameters.filter(({name}) => question[name]);
  const options = Object.fromEntries(given.map(({name}) => [name, question[name]]));
  return {options, files: filesFor(question, options)};
}

/** @param {Question} question */
export function pinnedIn(question) {
  const pinned = under(question, pinPrefix);
  return pinned.topology ? pinned : undefined;
}

export class Store {
  /** @type {(question: Question) => void} */
  #listener = () => {};
  #lastCause = "";

  /** @returns {Question} */
  get question() {
    const asked = fromFragment(location.hash);
    return "topology" in asked ? asked : {...example, ...asked};
  }

  /** Calls `listener` now, and after each change. @param {(question: Question) => void} listener */
  watch(listener) {
    this.#listener = listener;
    addEventListener("popstate", () => {
      this.#lastCause = "";
      listener(this.question);
    });
    listener(this.question);
  }

  /**
   * An empty value removes its key. Changes in a row with one `cause`, such as typing in a field, are one step of Back.
   * @param {Question} changes @param {string} cause
   */
  change(changes, cause = "") {
    this.#open({...this.question, ...changes}, cause);
  }

  /** Replaces everything but the pinned question. @param {Question} question */
  ask(question) {
    this.#open({...question, ...prefixed(under(this.question, pinPrefix), pinPrefix)});
  }

  /** @param {Request | undefined} request */
  pin(request) {
    const rest = Object.entries(this.question).filter(([key]) => !key.startsWith(pinPrefix));
    const pinned = request ? {...request.options, ...prefixed(request.files, filePrefix)} : {};
    this.#open({...Object.fromEntries(rest), ...prefixed(pinned, pinPrefix)});
  }

  /** @param {Question} question */
  #open(question, cause = "") {
    const options = Object.fromEntries(Object.entries(question).filter(([key]) => !key.includes(".")));
    const files = prefixed(filesFor(question, options), filePrefix);
    const isKept = (/** @type {string} */ key) =>
      key.startsWith(filePrefix) ? key in files : question[key] !== "" || key === "topology";
    const fragment = toFragment(Object.fromEntries(Object.entries(question).filter(([key]) => isKept(key))));
    if (fragment === location.hash) return;
    history[cause && cause === this.#lastCause ? "replaceState" : "pushState"](null, "", fragment);
    this.#lastCause = cause;
    this.#listener(this.question);
  }
}
