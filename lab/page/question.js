// The page's whole state, which lives in the URL.
import {fromFragment, toFragment} from "./fragment.js";

/** @import {Catalogue, Question, Request} from "./types.js" */

const example = {topology: "dragonfly:p=2,a=4,h=2", traffic: "adversarial", routing: "ugal"};
/** A typed file is text. One from a disk is its bytes in base 64, since a spec names its encoding. */
export const textPrefix = "file.";
export const bytesPrefix = "bytes.";
const pinPrefix = "pinned.";
const pageKeys = ["view", "flow", "show", "lesson"];

/** @param {Question} question @param {string} prefix @returns {Question} */
function under(question, prefix) {
  const entries = Object.entries(question).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(entries.map(([key, value]) => [key.slice(prefix.length), value]));
}

/** @param {Question} question @param {string} prefix @returns {Question} */
const prefixed = (question, prefix) =>
  Object.fromEntries(Object.entries(question).map(([key, value]) => [prefix + key, value]));

/** @param {Question} question @param {(key: string) => boolean} isKept @returns {Question} */
const only = (question, isKept) => Object.fromEntries(Object.entries(question).filter(([key]) => isKept(key)));

/** @param {string} key */
const isFile = key => key.startsWith(textPrefix) || key.startsWith(bytesPrefix);
/** @param {string} key */
const fileNameIn = key => key.slice(key.indexOf(".") + 1);

/** Those of `files` that the question's options name. @param {Question} files @param {Question} question */
function named(files, question) {
  const options = Object.values(only(question, key => !key.includes(".")));
  return only(files, key => isFile(key) && options.some(value => value.includes(fileNameIn(key))));
}

/** Keys of a link that mean nothing here. @param {Question} question @param {Catalogue} catalogue */
export function strayKeys(question, {commands}) {
  const known = [...pageKeys, ...[...commands.throughput, ...commands.simulate].map(({name}) => name)];
  return Object.keys(question).filter(key => !known.includes(key) && !isFile(key) && !key.startsWith(pinPrefix));
}

/**
 * What a command takes of a question. Stray keys go along, for the library to refuse.
 * @param {Question} question @param {Catalogue} catalogue @param {string} command @returns {Request}
 */
export function requestOf(question, catalogue, command) {
  const given = catalogue.commands[command].map(({name}) => name).filter(name => question[name]);
  const options = Object.fromEntries([...given, ...strayKeys(question, catalogue)].map(key => [key, question[key]]));
  return {options, files: named(question, options)};
}

/** @param {Question} files */
export const fileNames = files => Object.keys(files).map(fileNameIn);

/** @param {Question} question */
export function pinnedIn(question) {
  const pinned = under(question, pinPrefix);
  return pinned.topology ? pinned : undefined;
}

export class Store {
  /** @type {(question: Question) => void} */
  #listener = () => {};
  #lastCause = "";
  /** Every file of this visit. The URL holds only those in use. @type {Question} */
  files = {};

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
    this.#open({...question, ...only(this.question, key => key.startsWith(pinPrefix))});
  }

  /** @param {Request | undefined} request */
  pin(request) {
    const rest = only(this.question, key => !key.startsWith(pinPrefix));
    this.#open({...rest, ...prefixed({...request?.options, ...request?.files}, pinPrefix)});
  }

  /** @param {Question} question */
  #open(question, cause = "") {
    for (const [key, content] of Object.entries(only(question, isFile))) {
      this.files = {...only(this.files, other => fileNameIn(other) !== fileNameIn(key)), [key]: content};
    }
    const rest = only(question, key => !isFile(key) && (question[key] !== "" || key === "topology"));
    const fragment = toFragment({...rest, ...named(this.files, rest)});
    if (fragment === location.hash) return;
    history[cause && cause === this.#lastCause ? "replaceState" : "pushState"](null, "", fragment);
    this.#lastCause = cause;
    this.#listener(this.question);
  }
}
