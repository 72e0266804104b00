// Which part of a picture lies under a point. Lines cross and run side by side, so the nearest one wins.

/** @import {Point, Shapes} from "./types.js" */
/** @typedef {{kind: "dot" | "cross" | "link", at: number}} Hit `at` is its position among the dots or the links. */

/** In pixels of the screen. */
const reachOf = {dot: 2, cross: 8, link: 12};
const piecesOfACurve = 16;

/** The library's paths are a line, a quadratic curve, or two stubs. @param {string} path @returns {Point[][]} */
export function polylinesOf(path) {
  const [x0, y0, x1, y1, x2, y2] = (path.match(/-?[\d.]+(e[+-]?\d+)?/g) ?? []).map(Number);
  if (path.includes("l")) return [[x0, y0], [x2, y2]].map(([x, y]) => [{x, y}, {x: x + x1, y: y + y1}]);
  if (!path.includes("Q")) return path ? [[{x: x0, y: y0}, {x: x1, y: y1}]] : [];
  return [Array.from({length: piecesOfACurve + 1}, (_, step) => {
    const [done, left] = [step / piecesOfACurve, 1 - step / piecesOfACurve];
    return {x: left * left * x0 + 2 * done * left * x1 + done * done * x2,
            y: left * left * y0 + 2 * done * left * y1 + done * done * y2};
  })];
}

/** @param {Point} point @param {Point} from @param {Point} to */
function distanceToSegment({x, y}, from, to) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const along = ((x - from.x) * across + (y - from.y) * down) / (across * across + down * down || 1);
  const share = Math.max(0, Math.min(1, along));
  return Math.hypot(from.x + share * across - x, from.y + share * down - y);
}

export class Geometry {
  /** @param {Shapes} shapes */
  constructor(shapes) {
    this.shapes = shapes;
    const linkAt = new Map(shapes.links.map(({key}, at) => [key, at]));
    // A link is its middle line, and the channels that are drawn on either side of that.
    const drawn = [...shapes.lines.filter(({channels}) => channels > 0),
                   ...shapes.links.map(({key, path}) => ({link: key, path}))];
    this.segments = drawn.flatMap(({link, path}) => polylinesOf(path ?? "").flatMap(points =>
      points.slice(1).map((to, before) => ({at: linkAt.get(link) ?? 0, from: points[before], to}))));
  }

  /** What holds the whole picture, whichever links have failed. */
  get frame() {
    const {dots, labels, links} = this.shapes;
    const ends = labels.flatMap(({x, y, text, isUpright}) =>
      [-4, 4].map(side => (isUpright ? {x, y} : {x: x + side * text.length, y})));
    const points = [...dots, ...ends, ...links.flatMap(({path}) => polylinesOf(path).flat())];
    const margin = 36;
    const span = (/** @type {"x" | "y"} */ axis) => points.reduce(
      ([least, most], point) => [Math.min(least, point[axis] - margin), Math.max(most, point[axis] + margin)],
      [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    return {x: left, y: top, width: right - left, height: bottom - top};
  }

  /**
   * Crosses are drawn over routers, and routers over lines.
   * @param {Point} point @param {number} pixel One pixel of the screen, in the picture's units.
   * @returns {Hit | undefined}
   */
  hit(point, pixel) {
    const from = (/** @type {Point} */ {x, y}) => Math.hypot(x - point.x, y - point.y);
    const {dots, links} = this.shapes;
    /** @type {[Hit["kind"], {at: number, distance: number}[]][]} */
    const layers = [
      ["cross", links.flatMap((link, at) => (link.broken ? [{at, distance: from(link)}] : []))],
      ["dot", dots.map((dot, at) => ({at, distance: from(dot) - Math.max(dot.radius, 4 * pixel)}))],
      ["link", this.segments.map(({at, from, to}) => ({at, distance: distanceToSegment(point, from, to)}))],
    ];
    for (const [kind, candidates] of layers) {
      const nearest = candidates.reduce((best, one) => (one.distance < best.distance ? one : best),
                                        {at: -1, distance: reachOf[kind] * pixel});
      if (nearest.at >= 0) return {kind, at: nearest.at};
    }
  }
}
