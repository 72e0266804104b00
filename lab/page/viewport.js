// The part of a picture that shows. Buttons, Ctrl and the wheel, or a trackpad's pinch zoom it, and a drag moves it.
import {button, html} from "./dom.js";

/** @import {Point} from "./types.js" */

const zoomStep = 1.6;
const mostZoom = 16;
/** In pixels. A shorter move is a click. */
const leastDrag = 5;

export class Viewport {
  #frame = {x: 0, y: 0, width: 1, height: 1};
  #zoom = 1;
  #centre = {x: 0, y: 0};
  /** Whether the latest press was a drag, and so no click. */
  wasDragged = false;

  /** @param {SVGSVGElement} canvas @param {() => void} onScale */
  constructor(canvas, onScale) {
    this.canvas = canvas;
    this.onScale = onScale;
    this.buttons = html("span", {class: "zoom"},
                        button("+", () => this.#zoomBy(zoomStep), {"aria-label": "Zoom in"}),
                        button("−", () => this.#zoomBy(1 / zoomStep), {"aria-label": "Zoom out"}),
                        button("Fit", () => this.#zoomBy(0), {"aria-label": "Fit the picture"}));
    new ResizeObserver(onScale).observe(canvas);
    canvas.addEventListener("wheel", event => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#zoomBy(event.deltaY < 0 ? 1.15 : 1 / 1.15, this.pointOf(event));
    }, {passive: false});
    canvas.addEventListener("pointerdown", press => this.#drag(press));
  }

  /** One pixel of the screen, in the picture's units. */
  get pixel() {
    return 1 / (this.canvas.getScreenCTM()?.a || 1);
  }

  /** @param {MouseEvent} event @returns {Point} */
  pointOf({clientX, clientY}) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.canvas.getScreenCTM()?.inverse());
  }

  /** A new frame shows whole, and the same one stays zoomed. @param {Point & {width: number, height: number}} frame */
  fit(frame) {
    if (JSON.stringify(frame) === JSON.stringify(this.#frame)) return;
    this.#frame = frame;
    this.#zoom = 1;
    this.canvas.style.maxWidth = `${1.3 * frame.width}px`;
    this.#centreOn(frame);
  }

  /** @param {number} factor @param {Point} fixed Stays where it is on the screen. */
  #zoomBy(factor, fixed = this.#centre) {
    const before = this.#zoom;
    this.#zoom = Math.max(1, Math.min(mostZoom, before * factor));
    const moved = (/** @type {"x" | "y"} */ axis) =>
      fixed[axis] + (this.#centre[axis] - fixed[axis]) * before / this.#zoom;
    this.#centreOn({x: moved("x"), y: moved("y")});
    this.onScale();
  }

  /** As nearly as the frame allows. @param {Point} centre */
  #centreOn(centre) {
    const {x, y, width, height} = this.#frame;
    const [across, down] = [width / this.#zoom, height / this.#zoom];
    const left = Math.max(x, Math.min(x + width - across, centre.x - across / 2));
    const top = Math.max(y, Math.min(y + height - down, centre.y - down / 2));
    this.#centre = {x: left + across / 2, y: top + down / 2};
    this.canvas.setAttribute("viewBox", `${left} ${top} ${across} ${down}`);
    this.canvas.classList.toggle("is-zoomed", this.#zoom > 1);
  }

  /** @param {PointerEvent} press */
  #drag(press) {
    this.wasDragged = false;
    if (this.#zoom === 1) return;
    const start = this.#centre;
    const released = new AbortController();
    const {signal} = released;
    addEventListener("pointermove", ({clientX, clientY}) => {
      const [across, down] = [clientX - press.clientX, clientY - press.clientY];
      this.wasDragged ||= Math.hypot(across, down) > leastDrag;
      if (this.wasDragged) this.#centreOn({x: start.x - across * this.pixel, y: start.y - down * this.pixel});
    }, {signal});
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => released.abort(), {signal});
  }
}
