// The tutorial. An exercise's answer enters the page only after a prediction.
import {byId, html} from "./dom.js";
import {fromFragment} from "./fragment.js";

/** @import {Lesson, Tutorial} from "./types.js" */
/** @import {Store} from "./question.js" */
/** @typedef {{lesson: string, scrolled: number, predictions: Record<string, string>}} Progress */

const storageKey = "loadline-lessons";
const phone = matchMedia("(max-width: 820px)");

/** A browser may forbid storage, and the lessons work without it. @returns {Progress} */
function storedProgress() {
  const none = {lesson: "0", scrolled: 0, predictions: {}};
  try {
    return {...none, ...JSON.parse(localStorage.getItem(storageKey) ?? "{}")};
  } catch {
    return none;
  }
}

const progress = storedProgress();

/** @param {Partial<Progress>} changes */
function remember(changes) {
  Object.assign(progress, changes);
  try {
    localStorage.setItem(storageKey, JSON.stringify(progress));
  } catch {
    // It then lasts until the page is closed.
  }
}

export const lastLesson = () => progress.lesson;

/** Only for the tutorial, which is part of the build. @param {string} markup */
const prose = markup => Object.assign(html("div", {class: "prose"}), {innerHTML: markup});

export class Lessons {
  /** @type {Tutorial} */
  #tutorial = JSON.parse(byId("tutorial").textContent ?? "");
  #element = byId("lessons");
  #glossary = /** @type {HTMLDialogElement} */ (byId("glossary"));
  #shown = "";

  /** @param {Store} store */
  constructor(store) {
    this.#glossary.append(prose(this.#tutorial.glossary));
    this.#element.addEventListener("click", event => {
      const link = /** @type {Element} */ (event.target).closest("a");
      if (!link || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (link.classList.contains("term")) return this.#define(link.textContent ?? "");
      const question = fromFragment(link.hash);
      if (question.topology) store.ask(question);
      else store.change(question);
      if (link.classList.contains("try")) this.#showAnswer();
      else this.#element.querySelector("h2")?.focus();
    });
    byId("back-to-lesson").onclick = () => this.#returnToPlace();
    history.scrollRestoration = "manual";
    addEventListener("scroll", () => {
      if (this.#shown && byId("back-to-lesson").hidden) remember({scrolled: this.#scroller.scrollTop});
    }, {capture: true});
  }

  /** @param {string} number A lesson's, from 1; any other shows the contents, and "" nothing. */
  show(number) {
    if (number === this.#shown) return;
    this.#shown = number;
    byId("back-to-lesson").hidden = true;
    if (!number) return;
    if (number !== progress.lesson) remember({lesson: number, scrolled: 0});
    this.#element.replaceChildren(...this.#contentOf(Number(number) - 1));
    // Pictures take up their room only once they are decoded.
    const {scrolled} = progress;
    Promise.allSettled(Array.from(this.#element.querySelectorAll("img"), image => image.decode()))
      .then(() => scrolled > 0 && this.#scroller.scrollTo(0, scrolled));
  }

  get #scroller() {
    return phone.matches ? document.documentElement : byId("side");
  }

  /** On a phone the answer is below the lesson, so a button leads back. */
  #showAnswer() {
    if (!phone.matches) return scrollTo(0, 0);
    remember({scrolled: this.#scroller.scrollTop});
    byId("back-to-lesson").hidden = false;
    byId("answers").scrollIntoView({block: "start"});
  }

  #returnToPlace() {
    this.#scroller.scrollTo(0, progress.scrolled);
    byId("back-to-lesson").hidden = true;
  }

  /** @param {string} term */
  #define(term) {
    this.#glossary.showModal();
    const stem = (/** @type {string | null} */ text) => (text ?? "").trim().toLowerCase().replace(/s?\.?$/, "");
    const entries = Array.from(this.#glossary.querySelectorAll("td:first-child, strong, h2, h3"));
    const entry = entries.find(one => stem(one.textContent).split(/, | \(/).includes(stem(term)));
    for (const one of entries) one.classList.toggle("is-sought", one === entry);
    (entry ?? this.#glossary.children[0]).scrollIntoView({block: "center"});
  }

  /** @param {number} at */
  #contentOf(at) {
    const {introduction, lessons} = this.#tutorial;
    const link = (/** @type {number} */ to, text = lessons[to].title) => html("a", {href: lessons[to].start}, text);
    if (!lessons[at]) {
      return [html("h2", {tabindex: -1}, "Lessons"), prose(introduction),
              html("ol", {}, ...lessons.map((_, to) => html("li", {}, link(to))))];
    }
    const next = lessons[at + 1] ? [link(at + 1, `Next: ${lessons[at + 1].title}`)] : [];
    return [html("h2", {tabindex: -1}, `${at + 1}. ${lessons[at].title}`), prose(lessons[at].body),
            this.#exercise(lessons[at]),
            html("nav", {}, html("a", {href: "#lesson=0"}, "All lessons"),
                 html("a", {href: "#", class: "term"}, "Glossary"), ...next)];
  }

  /** @param {Lesson} lesson */
  #exercise({title, exercise, answer}) {
    const input = html("input", {type: "text", required: true, pattern: ".*\\S.*", autocomplete: "off"});
    const form = html("form", {}, html("label", {}, "Your prediction", input), html("button", {}, "Show the answer"));
    const revealed = () => html("div", {class: "revealed", tabindex: -1},
                                html("p", {class: "notice"}, `You predicted: ${progress.predictions[title]}`),
                                prose(answer));
    form.addEventListener("submit", event => {
      event.preventDefault();
      remember({predictions: {...progress.predictions, [title]: input.value}});
      const shown = revealed();
      form.replaceWith(shown);
      shown.focus();
    });
    return html("section", {class: "exercise"}, prose(exercise), progress.predictions[title] ? revealed() : form);
  }
}
