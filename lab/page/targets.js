// The unseen shapes over a picture that take clicks and keys.
import {svg} from "./dom.js";

/** @import {Shapes} from "./types.js" */

/**
 * @typedef {object} Actions
 * @property {(link: string) => void} fail
 * @property {(link: string) => void} restore
 * @property {(router: string, dot: number) => void} pick
 */
/** @typedef {{element: SVGElement, place: string, act: () => void}} Target `place` outlasts a failure. */

/** @param {Shapes} shapes @param {Actions} actions @returns {Target[]} */
function linkTargets(shapes, actions) {
  /** @param {SVGElement} element @param {string} place @param {"fail" | "restore"} verb @param {string} link */
  const target = (element, place, verb, link) => {
    element.setAttribute("aria-label", `${verb} link ${link}`);
    return {element, place, act: () => actions[verb](link)};
  };
  const lines = shapes.links.filter(({path}) => path).map(({path, key, working, broken}) =>
    target(svg("path", {d: path}), key, working ? "fail" : "restore", working || broken));
  // A line with parallel links fails one more, so its cross restores one.
  const crosses = shapes.links.filter(({working, broken, path}) => broken && (working || !path)).map(link =>
    target(svg("circle", {cx: link.x, cy: link.y, r: 7}), link.key, "restore", link.broken));
  return [...lines, ...crosses];
}

/** @param {Shapes} shapes @param {Actions} actions @returns {Target[]} */
function dotTargets(shapes, actions) {
  return shapes.dots.map(({x, y, radius, name, routers}, at) => {
    const label = `router ${name}` + (routers > 1 ? `, the first of ${routers} here` : "");
    return {element: svg("circle", {"cx": x, "cy": y, "r": radius + 2, "aria-label": label}), place: `dot ${at}`,
            act: () => actions.pick(name, at)};
  });
}

/** @type {Record<string, number | undefined>} */
const arrowSteps = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 10, PageUp: -10};

export class Targets {
  element = svg("g", {class: "targets"});
  /** @type {Target[]} */
  #links = [];
  /** @type {Target[]} */
  #dots = [];

  /** @param {Actions} actions @param {(place: string, label: string) => void} onPoint Both are empty on leaving. */
  constructor(actions, onPoint) {
    this.actions = actions;
    this.onPoint = onPoint;
  }

  /** The focus stays on the link or router that had it. @param {Shapes} shapes */
  place(shapes) {
    const focused = [...this.#links, ...this.#dots].find(({element}) => element === document.activeElement)?.place;
    this.#links = linkTargets(shapes, this.actions);
    this.#dots = dotTargets(shapes, this.actions);
    this.element.replaceChildren(this.#group("Links", this.#links), this.#group("Routers", this.#dots));
    [...this.#links, ...this.#dots].find(({place}) => place === focused)?.element.focus({preventScroll: true});
  }

  /** @param {(dot: number) => boolean} isPicked @param {number[]} partners */
  mark(isPicked, partners) {
    this.#dots.forEach(({element}, at) => {
      element.classList.toggle("is-picked", isPicked(at));
      element.classList.toggle("is-partner", partners.includes(at));
    });
  }

  /** One stop of Tab, within which the arrow keys move. @param {string} label @param {Target[]} targets */
  #group(label, targets) {
    let stop = targets[0]?.element;
    targets.forEach(({element, place, act}, at) => {
      const point = () => this.onPoint(place, element.getAttribute("aria-label") ?? "");
      element.setAttribute("role", "button");
      element.tabIndex = at === 0 ? 0 : -1;
      element.onclick = act;
      element.onpointerenter = point;
      element.onpointerleave = element.onblur = () => this.onPoint("", "");
      element.onfocus = () => {
        stop.tabIndex = -1;
        (stop = element).tabIndex = 0;
        point();
      };
      element.onkeydown = event => {
        const step = arrowSteps[event.key];
        if (step) targets.at((at + step) % targets.length)?.element.focus();
        else if (event.key === "Enter" || event.key === " ") act();
        else return;
        event.preventDefault();
      };
    });
    return svg("g", {"role": "group", "aria-label": `${label}: the arrow keys move among them`},
               ...targets.map(({element}) => element));
  }
}
