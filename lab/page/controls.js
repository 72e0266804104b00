// The buttons that choose what to look at.
import {byId, html} from "./dom.js";
import {Field} from "./field.js";
import {lastLesson} from "./lessons.js";

/** @import {Catalogue, Question} from "./types.js" */
/** @import {Store} from "./question.js" */

export const views = ["loads", "prices", "paths", "queues"];
const firstParts = "channels,proof";

/** @param {Question} question */
export const interestOf = ({view, flow, show}) =>
  ({view: views.includes(view) ? view : views[0], flow: flow ?? "", show: show ?? firstParts});

export class Controls {
  #views = views.map(view => /** @type {HTMLInputElement} */ (byId(`view-${view}`)));

  /** @param {Catalogue} catalogue @param {Store} store */
  constructor(catalogue, store) {
    for (const input of this.#views) input.onchange = () => store.change({view: input.value});
    byId("show-question").onclick = () => {
      store.change({lesson: ""});
      // On a phone it is below the answer.
      if (byId("question").getBoundingClientRect().top > innerHeight) byId("question").scrollIntoView();
    };
    byId("show-lessons").onclick = () => store.change({lesson: store.question.lesson ? "0" : lastLesson()});

    const option = (/** @type {string} */ key) => catalogue.commands.explain.filter(({name}) => name === key)[0];
    this.flow = new Field(option("flow"), flow => store.change({flow}, "flow"));
    byId("flow-field").append(this.flow.element);
    // The view of paths explains a flow.
    const parts = option("show").choices.filter(part => part !== "flow" && part !== "all");
    this.parts = parts.map(value => html("input", {type: "checkbox", value}));
    byId("parts").append(...this.parts.map(input => html("label", {}, input, input.value)));
    byId("parts").onchange = () =>
      store.change({show: this.parts.filter(({checked}) => checked).map(({value}) => value).join(",")});
  }

  /** @param {Question} question */
  show(question) {
    const {view, flow, show} = interestOf(question);
    document.body.dataset.view = view;
    document.body.dataset.side = question.lesson ? "lessons" : "question";
    byId("show-question").setAttribute("aria-pressed", String(!question.lesson));
    byId("show-lessons").setAttribute("aria-pressed", String(Boolean(question.lesson)));
    for (const input of this.#views) input.checked = input.value === view;
    for (const input of this.parts) input.checked = show.split(",").includes(input.value);
    this.flow.show(flow);
  }
}
