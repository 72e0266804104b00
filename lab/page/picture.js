// The picture of a network, with its legend and what can be done to it.
import {html, svg} from "./dom.js";
import {legendSize, paint, paintLegend, paletteOf, pictureFile} from "./painting.js";
import {Targets} from "./targets.js";

/** @import {Shapes} from "./types.js" */
/** @import {Scene} from "./scenes.js" */
/** @import {Actions} from "./targets.js" */

const darkMode = matchMedia("(prefers-color-scheme: dark)");
const invitation = "Click a link to fail or restore it, or two routers to see their paths.";

export class Picture {
  #title = html("h3");
  #painted = svg("g", {"aria-hidden": "true"});
  #canvas = svg("svg", {class: "canvas", role: "group"}, this.#painted);
  #legend = svg("svg", {...legendSize, class: "legend", viewBox: `0 0 ${legendSize.width} ${legendSize.height}`});
  #hint = html("p", {class: "hint"});
  #caption = html("p", {class: "help"});
  /** @type {{shapes: Shapes, scene: Scene} | undefined} */
  #shown;
  /** @type {Targets | undefined} */
  #targets;
  #pointed = {place: "", label: ""};
  #picked = "";

  /** @param {string[]} heat @param {Actions} [actions] Without them it can only be looked at. */
  constructor(heat, actions) {
    this.heat = heat;
    this.element = html("figure", {hidden: true}, this.#title, this.#hint, this.#canvas, this.#legend, this.#caption);
    darkMode.addEventListener("change", () => this.#shown && this.show(this.#shown.shapes, this.#shown.scene));
    if (!actions) return;
    this.#targets = new Targets(actions, (place, label) => {
      this.#pointed = {place, label};
      this.#tell();
    });
    this.#canvas.append(this.#targets.element);
  }

  /** @param {Shapes} shapes @param {Scene} scene */
  show(shapes, scene) {
    const isNew = shapes !== this.#shown?.shapes;
    this.#shown = {shapes, scene};
    const palette = paletteOf(this.heat, darkMode.matches);
    this.element.hidden = false;
    this.#title.textContent = this.#canvas.ariaLabel = scene.title;
    this.#painted.replaceChildren(paint(shapes, scene, palette));
    this.#legend.replaceChildren(paintLegend(shapes, scene, palette));
    if (isNew) {
      this.#pointed = {place: "", label: ""};
      this.#crop();
      this.#targets?.place(shapes);
      this.#caption.textContent = shapes.caption + (shapes.hasArrows ? "" : " A line shows its busier direction.");
    }
    this.#tell();
  }

  hide() {
    this.element.hidden = true;
    this.#shown = undefined;
  }

  /** A pair's first router, and the dots to which it sends. @param {string} router @param {number[]} partners */
  markPicked(router, partners) {
    this.#picked = router;
    this.#targets?.mark(dot => router !== "" && this.#shown?.shapes.dots[dot].name === router, partners);
    this.#tell();
  }

  /** Always on white, for slides and print. @param {string} subject */
  asFile(subject) {
    return this.#shown && pictureFile(this.#shown.shapes, this.#shown.scene, paletteOf(this.heat, false), subject);
  }

  /** The layout leaves wide margins, which a phone cannot spare. */
  #crop() {
    const margin = 22;
    const {x, y, width, height} = this.#painted.getBBox();
    this.#canvas.setAttribute("viewBox", [x - margin, y - margin, width + 2 * margin, height + 2 * margin].join(" "));
    this.#canvas.style.maxWidth = `${1.3 * (width + 2 * margin)}px`;
  }

  #tell() {
    if (!this.#targets || !this.#shown) return;
    const {shapes, scene} = this.#shown;
    const {place, label} = this.#pointed;
    const values = shapes.lines.flatMap((line, at) => {
      if (line.link !== place || line.channels === 0 || !scene.describe(at)) return [];
      return `${line.name}${line.channels > (shapes.hasArrows ? 1 : 2) ? " and others" : ""}: ${scene.describe(at)}.`;
    });
    const next = `Now click where router ${this.#picked}'s flits go. It sends to the ringed routers.`;
    const isLink = label !== "" && !place.startsWith("dot");
    this.#hint.textContent = isLink ? `${values.join(" ")} Click to ${label}.` : this.#picked ? next : invitation;
  }
}
