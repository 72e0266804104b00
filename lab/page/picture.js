// The picture of a network, with its legend and what can be done to it.
import {html, svg} from "./dom.js";
import {Geometry} from "./geometry.js";
import {legendSize, paint, paintLegend, paletteOf, pictureFile, tag} from "./painting.js";
import {Targets} from "./targets.js";
import {Viewport} from "./viewport.js";

/** @import {Shapes} from "./types.js" */
/** @import {Scene} from "./scenes.js" */
/** @import {Actions} from "./targets.js" */

const darkMode = matchMedia("(prefers-color-scheme: dark)");
const invitation = "Click a link to fail or restore it, or two routers to see their paths.";

export class Picture {
  #title = html("h3");
  #painted = svg("g", {"aria-hidden": "true"});
  #pointedName = svg("g", {"class": "pointed-name", "text-anchor": "middle", "aria-hidden": "true"});
  #canvas = svg("svg", {class: "canvas", role: "group"}, this.#painted);
  #viewport = new Viewport(this.#canvas, () => this.#paint());
  #legend = svg("svg", {...legendSize, class: "legend", viewBox: `0 0 ${legendSize.width} ${legendSize.height}`});
  #hint = html("p", {class: "hint"});
  #caption = html("p", {class: "help"});
  /** @type {{shapes: Shapes, scene: Scene, geometry: Geometry} | undefined} */
  #shown;
  /** @type {Targets | undefined} */
  #targets;
  #picked = "";

  /** @param {string[]} heat @param {Actions} [actions] Without them it can only be looked at. */
  constructor(heat, actions) {
    this.heat = heat;
    // Whatever changes its height stands below the canvas, which must stay under the pointer.
    this.element = html("figure", {hidden: true}, html("div", {class: "heading"}, this.#title, this.#viewport.buttons),
                        this.#canvas, this.#hint, this.#legend, this.#caption);
    darkMode.addEventListener("change", () => this.#paint());
    if (!actions) return;
    const targets = (this.#targets = new Targets(actions, () => this.#tell()));
    this.#canvas.append(targets.element, this.#pointedName);
    const under = (/** @type {MouseEvent} */ event) =>
      targets.find(this.#shown?.geometry.hit(this.#viewport.pointOf(event), this.#viewport.pixel));
    this.#canvas.onpointermove = event => targets.point(under(event));
    this.#canvas.onpointerleave = () => targets.point(undefined);
    // The browser would give the focus to the topmost shape, which need not be the nearest.
    this.#canvas.onmousedown = event => event.preventDefault();
    // A click's own position is rounded to whole pixels, and so might miss what was highlighted.
    /** @type {ReturnType<typeof under>} */
    let pressed;
    this.#canvas.onpointerdown = event => void (pressed = under(event));
    this.#canvas.onclick = ({detail}) => {
      const target = detail > 0 && !this.#viewport.wasDragged ? pressed : undefined;
      target?.element.focus({preventScroll: true});
      target?.act();
    };
  }

  /** @param {Shapes} shapes @param {Scene} scene */
  show(shapes, scene) {
    const geometry = shapes === this.#shown?.shapes ? this.#shown.geometry : new Geometry(shapes);
    const isNew = geometry !== this.#shown?.geometry;
    this.#shown = {shapes, scene, geometry};
    this.element.hidden = false;
    this.#title.textContent = scene.title;
    this.#canvas.setAttribute("aria-label", scene.title);
    if (isNew) {
      this.#viewport.fit(geometry.frame);
      this.#targets?.place(shapes);
      this.#caption.textContent = shapes.caption + (shapes.hasArrows ? "" : " A line shows its busier direction.");
    }
    this.#paint();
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

  get #palette() {
    return paletteOf(this.heat, darkMode.matches, this.#viewport.pixel);
  }

  #paint() {
    if (!this.#shown) return;
    const {shapes, scene} = this.#shown;
    this.#painted.replaceChildren(paint(shapes, scene, this.#palette));
    this.#legend.replaceChildren(paintLegend(shapes, scene, paletteOf(this.heat, darkMode.matches)));
    this.#tell();
  }

  #tell() {
    if (!this.#targets || !this.#shown) return;
    const {shapes, scene} = this.#shown;
    const {kind, at = 0, label} = this.#targets.pointed ?? {};
    const dot = kind === "dot" ? shapes.dots[at] : undefined;
    const palette = this.#palette;
    this.#pointedName.replaceChildren(
      ...(dot ? [tag(dot.x, dot.y - dot.radius - 12 * palette.pixel, dot.name, palette, 14)] : []));
    this.#canvas.classList.toggle("is-pointing", kind !== undefined);
    if (kind === "link" || kind === "cross") {
      const values = shapes.lines.flatMap((line, own) => {
        if (line.link !== shapes.links[at].key || line.channels === 0 || !scene.describe(own)) return [];
        const others = line.channels > (shapes.hasArrows ? 1 : 2) ? " and others" : "";
        return `${line.name}${others}: ${scene.describe(own)}.`;
      });
      this.#hint.textContent = `${values.join(" ")} Click to ${label}.`;
    } else if (this.#picked) {
      this.#hint.textContent = `Now click where router ${this.#picked}'s flits go. It sends to the ringed routers.`;
    } else {
      this.#hint.textContent = dot ? `This is ${label}. Click it, and then another, to see their paths.` : invitation;
    }
  }
}
