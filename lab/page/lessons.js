// The tutorial. An exercise's answer enters the page only after a prediction.
import {byId, html} from "./dom.js";
import {fromFragment} from "./fragment.js";

/** @import {Lesson, Tutorial} from "./types.js" */
/** @import {Store} from "./question.js" */

/** Only for the tutorial, which is part of the build. @param {string} markup */
const prose = markup => Object.assign(html("div", {class: "prose"}), {innerHTML: markup});

export class Lessons {
  /** @type {Tutorial} */
  #tutorial = JSON.parse(byId("tutorial").textContent ?? "");
  /** @type {Map<Lesson, string>} */
  #predictions = new Map();
  #element = byId("lessons");
  #shown = "";

  /** @param {Store} store */
  constructor(store) {
    this.#element.addEventListener("click", event => {
      const link = /** @type {Element} */ (event.target).closest("a");
      if (!link || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const question = fromFragment(link.hash);
      if (question.topology) store.ask(question);
      else store.change(question);
      if (link.classList.contains("try")) byId("answers").scrollIntoView({block: "start"});
      else this.#element.querySelector("h2")?.focus();
    });
  }

  /** @param {string} number A lesson's, from 1; anything else shows the contents. */
  show(number) {
    if (number === this.#shown) return;
    this.#shown = number;
    const {introduction, lessons} = this.#tutorial;
    const at = Number(number) - 1;
    const link = (/** @type {number} */ to, text = lessons[to].title) => html("a", {href: lessons[to].start}, text);
    if (!lessons[at]) {
      this.#element.replaceChildren(html("h2", {tabindex: -1}, "Lessons"), prose(introduction),
                                    html("ol", {}, ...lessons.map((_, to) => html("li", {}, link(to)))));
      return;
    }
    const next = lessons[at + 1] ? [link(at + 1, `Next: ${lessons[at + 1].title}`)] : [];
    this.#element.replaceChildren(html("h2", {tabindex: -1}, `${number}. ${lessons[at].title}`),
                                  prose(lessons[at].body), this.#exercise(lessons[at]),
                                  html("nav", {}, html("a", {href: "#lesson=0"}, "All lessons"), ...next));
  }

  /** @param {Lesson} lesson */
  #exercise(lesson) {
    const input = html("input", {type: "text", required: true, pattern: ".*\\S.*", autocomplete: "off"});
    const form = html("form", {}, html("label", {}, "Your prediction", input), html("button", {}, "Show the answer"));
    const answer = () => html("div", {class: "revealed", tabindex: -1},
                              html("p", {class: "notice"}, `You predicted: ${this.#predictions.get(lesson)}`),
                              prose(lesson.answer));
    form.addEventListener("submit", event => {
      event.preventDefault();
      this.#predictions.set(lesson, input.value);
      const revealed = answer();
      form.replaceWith(revealed);
      revealed.focus();
    });
    return html("section", {class: "exercise"}, prose(lesson.exercise),
                this.#predictions.has(lesson) ? answer() : form);
  }
}
