// The unseen shapes over a picture that take the keyboard's focus, and show what the pointer is on.
import {svg} from "./dom.js";

/** @import {Hit} from "./geometry.js" */
/** @import {Shapes} from "./types.js" */

/**
 * @typedef {object} Actions
 * @property {(link: string) => void} fail
 * @property {(link: string) => void} restore
 * @property {(router: string, dot: number) => void} pick
 */
/** @typedef {Hit & {element: SVGElement, label: string, act: () => void}} Target */

/** @param {Shapes} shapes @param {Actions} actions @returns {Target[]} */
function linkTargets(shapes, actions) {
  return shapes.links.flatMap(({path, x, y, working, broken}, at) => {
    /** @param {Hit["kind"]} kind @param {SVGElement} element @param {"fail" | "restore"} verb @param {string} link */
    const target = (kind, element, verb, link) =>
      ({kind, at, element, label: `${verb} link ${link}`, act: () => actions[verb](link)});
    const line = path ? [target("link", svg("path", {d: path}), working ? "fail" : "restore", working || broken)] : [];
    // A line with parallel links fails one more, so its cross restores one.
    const hasOwnCross = broken && (working || !path);
    return hasOwnCross ? [...line, target("cross", svg("circle", {cx: x, cy: y, r: 7}), "restore", broken)] : line;
  });
}

/** @param {Shapes} shapes @param {Actions} actions @returns {Target[]} */
function dotTargets(shapes, actions) {
  return shapes.dots.map(({x, y, radius, name, routers}, at) => ({
    kind: "dot",
    at,
    element: svg("circle", {cx: x, cy: y, r: radius + 2}),
    label: `router ${name}` + (routers > 1 ? `, the first of ${routers} here` : ""),
    act: () => actions.pick(name, at),
  }));
}

/** @type {Record<string, number | undefined>} */
const arrowSteps = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 10, PageUp: -10};

export class Targets {
  element = svg("g", {class: "targets"});
  /** @type {Target | undefined} */
  pointed;
  /** @type {Target[]} */
  #all = [];

  /** @param {Actions} actions @param {() => void} onPoint */
  constructor(actions, onPoint) {
    this.actions = actions;
    this.onPoint = onPoint;
  }

  /** The focus stays on the link or router that had it. @param {Shapes} shapes */
  place(shapes) {
    const focused = this.#all.find(({element}) => element === document.activeElement);
    const [links, dots] = [linkTargets(shapes, this.actions), dotTargets(shapes, this.actions)];
    this.#all = [...links, ...dots];
    this.pointed = undefined;
    this.element.replaceChildren(this.#group("Links", links), this.#group("Routers", dots));
    this.find(focused)?.element.focus({preventScroll: true});
  }

  /** A cross with no target of its own belongs to its line. @param {Hit | undefined} hit */
  find(hit) {
    const ofKind = (/** @type {string} */ wanted) => this.#all.find(({kind, at}) => kind === wanted && at === hit?.at);
    return hit && (ofKind(hit.kind) ?? ofKind("link"));
  }

  /** @param {Target | undefined} target */
  point(target) {
    if (target === this.pointed) return;
    this.pointed?.element.classList.remove("is-pointed");
    (this.pointed = target)?.element.classList.add("is-pointed");
    this.onPoint();
  }

  /** @param {(dot: number) => boolean} isPicked @param {number[]} partners */
  mark(isPicked, partners) {
    for (const {element, at} of this.#all.filter(({kind}) => kind === "dot")) {
      element.classList.toggle("is-picked", isPicked(at));
      element.classList.toggle("is-partner", partners.includes(at));
    }
  }

  /** One stop of Tab, within which the arrow keys move. @param {string} label @param {Target[]} targets */
  #group(label, targets) {
    let stop = targets[0]?.element;
    targets.forEach((target, at) => {
      const {element, act} = target;
      element.setAttribute("role", "button");
      element.setAttribute("aria-label", target.label);
      element.tabIndex = at === 0 ? 0 : -1;
      // A screen reader's click has no position. The picture takes the pointer's.
      element.onclick = ({detail}) => detail === 0 && act();
      element.onblur = () => this.point(undefined);
      element.onfocus = () => {
        stop.tabIndex = -1;
        (stop = element).tabIndex = 0;
        this.point(target);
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
