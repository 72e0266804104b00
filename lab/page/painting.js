// Draws a scene on the library's layout. Colours are attributes, so that a saved picture needs no style sheet.
import {rounded, svg} from "./dom.js";

/** @import {Dot, Layer, Shapes} from "./types.js" */
/** @import {Scene} from "./scenes.js" */
/** @typedef {ReturnType<typeof paletteOf>} Palette */

/** A solver leaves traces that mean nothing. */
const noise = 1e-4;
/** A flow on more lines than this has no room for numbers. */
const mostCounts = 20;
/** More lines than this are drawn thinner. */
const fullWidthLines = 160;

/** In pixels of the screen. A label that does not fit at this size is left out, until the picture is zoomed. */
const leastFont = 10.2;

/**
 * The fullest channels stand out most from the ground.
 * @param {string[]} heat @param {boolean} isDark @param {number} pixel One of the screen's, in the picture's units.
 */
export function paletteOf(heat, isDark, pixel = 1) {
  if (isDark) {
    return {ground: "#1b1e24", ink: "#e6e8ec", idle: "#535b69", band: "#282c35", alarm: "#ff8a4c", minimal: "#56b4e9",
            other: "#e69f00", heat: heat.slice(0, Math.ceil(0.75 * heat.length)).reverse(), pixel};
  }
  return {ground: "#ffffff", ink: "#1d2129", idle: "#cfcfcf", band: "#eeeeee", alarm: "#d55e00", minimal: "#0072b2",
          other: "#e69f00", heat, pixel};
}

/** @param {Palette} palette @param {number} share */
const heatOf = ({heat}, share) => heat[Math.round(Math.min(share, 1) * (heat.length - 1))];

/**
 * The lines whose share is above 0, the largest last. Those of one step share an element.
 * @param {Shapes} shapes @param {Layer} shares @param {(share: number) => {colour: string, width: number}} style
 * @param {string} kind
 */
function strokes(shapes, shares, style, kind, hasHeads = true) {
  const steps = 40;
  const groups = Array.from({length: steps + 1}, () => ({path: "", heads: ""}));
  shapes.lines.forEach(({path, head, channels}, at) => {
    if (!path || channels === 0 || !(shares[at] > noise)) return;
    const group = groups[Math.round(Math.min(shares[at], 1) * steps)];
    group.path += path;
    group.heads += hasHeads ? head : "";
  });
  const thinning = Math.max(0.25, Math.min(1, fullWidthLines / shares.filter(share => share > noise).length));
  return svg("g", {class: kind, fill: "none"}, ...groups.flatMap(({path, heads}, step) => {
    if (!path) return [];
    const {colour, width} = style(step / steps);
    const line = svg("path", {"d": path, "stroke": colour, "stroke-width": Math.max(0.6, width * thinning).toFixed(2)});
    return heads ? [line, svg("path", {d: heads, fill: colour})] : [line];
  }));
}

/** @param {Shapes} shapes @param {Scene} scene @param {Palette} palette */
function channels(shapes, {heat, flow, stuck}, palette) {
  const isIdle = shapes.lines.map((_, at) => Number(!((heat?.shares ?? flow?.all ?? [])[at] > noise)));
  const drawn = [strokes(shapes, isIdle, () => ({colour: palette.idle, width: 1.1}), "idle", false)];
  if (heat) {
    drawn.push(strokes(shapes, heat.shares, share => ({colour: heatOf(palette, share), width: 1.4 + 1.6 * share}),
                       "heat"));
  }
  if (flow) {
    const most = flow.all.reduce((one, other) => Math.max(one, other), noise);
    /** @param {Layer} layer @param {"minimal" | "other"} kind */
    const part = (layer, kind) => strokes(shapes, layer.map(times => (times > noise ? Math.sqrt(times / most) : 0)),
                                          share => ({colour: palette[kind], width: 0.6 + 4 * share}), kind);
    drawn.push(part(flow.all.map((times, at) => (times - flow.minimal[at] > noise ? times : 0)), "other"),
               part(flow.minimal, "minimal"));
    const used = shapes.lines.flatMap(({beside}, at) => (beside && flow.all[at] > noise ? {...beside, at} : []));
    const counts = (used.length > mostCounts ? [] : used).map(({x, y, at}) =>
      ({x, y, text: rounded(100 * flow.all[at], 3)}));
    drawn.push(svg("g", {}, ...uncrowded(counts, palette).map(({x, y, text}) => tag(x, y, text, palette))));
  }
  if (stuck) drawn.push(strokes(shapes, stuck, () => ({colour: palette.alarm, width: 5}), "deadlock"));
  return drawn;
}

/** @param {number} x @param {number} y @param {Palette} palette */
function cross(x, y, palette) {
  const d = "M-5 -5l10 10m0 -10l-10 10";
  return svg("g", {"stroke-linecap": "round", "transform": `translate(${x} ${y}) scale(${palette.pixel})`},
             svg("path", {d, "stroke": palette.ground, "stroke-width": 6}),
             svg("path", {d, "stroke": palette.alarm, "stroke-width": 2.5}));
}

/** @param {string} d @param {Palette} palette */
const dashes = (d, palette) =>
  svg("path", {d, "fill": "none", "stroke": palette.alarm, "stroke-width": 1.5, "stroke-dasharray": "4 3"});

/**
 * Text with an edge, which reads over lines.
 * @param {number} x @param {number} y @param {string} text @param {Palette} palette
 */
export const tag = (x, y, text, {ink, ground, pixel}, size = 11) =>
  svg("text", {x, "y": y + 0.36 * size * pixel, "font-size": size * pixel, "fill": ink, "stroke": ground,
               "stroke-width": 3 * pixel, "paint-order": "stroke"}, text);

/**
 * Those of the texts, at 11 pixels, that touch no earlier one.
 * @template {{x: number, y: number, text: string, isUpright?: boolean}} Text
 * @param {Text[]} texts @param {Palette} palette
 */
function uncrowded(texts, {pixel}) {
  const reach = (/** @type {Text} */ {text, isUpright}) =>
    (isUpright ? [6, 3.3 * text.length] : [3.3 * text.length, 6]).map(pixels => pixels * pixel);
  /** @type {Text[]} */
  const kept = [];
  for (const text of texts) {
    const touches = (/** @type {Text} */ other) => Math.abs(text.x - other.x) < reach(text)[0] + reach(other)[0] &&
                                                   Math.abs(text.y - other.y) < reach(text)[1] + reach(other)[1];
    if (!kept.some(touches)) kept.push(text);
  }
  return kept;
}

/**
 * Inside their dots if all fit, and else below them in a small network.
 * @param {Dot[]} dots @param {Palette} palette @param {(dot: number) => boolean} isFilled
 */
function routerNames(dots, palette, isFilled) {
  const {pixel, ground, ink} = palette;
  const named = dots.map((dot, at) => ({...dot, at})).filter(({routers}) => routers === 1);
  const size = named.reduce((least, {radius, name}) => Math.min(least, 1.8 * radius, 3.3 * radius / name.length),
                            12 * pixel);
  if (size >= leastFont * pixel) {
    return named.map(({x, y, name, at}) =>
      svg("text", {x, "y": y + 0.36 * size, "font-size": size, "fill": isFilled(at) ? ground : ink}, name));
  }
  const below = dots.length > 40 ? [] : named.map(({x, y, radius, name}) =>
    ({x, y: y + radius + 8 * pixel, text: name.length > 16 ? `…${name.slice(-14)}` : name}));
  return uncrowded(below, palette).map(({x, y, text}) => tag(x, y, text, palette));
}

/** @param {Shapes} shapes @param {Scene} scene @param {Palette} palette */
function routers(shapes, {heat, flow}, palette) {
  const fills = new Map([...flow?.sources ?? [], ...flow?.destinations ?? []].map(dot => [dot, palette.ink]));
  shapes.lines.forEach(({inside}, at) => {
    if (inside !== undefined && heat && heat.shares[at] > noise) fills.set(inside, heatOf(palette, heat.shares[at]));
  });
  const circles = shapes.dots.map(({x, y, radius}, at) =>
    svg("circle", {cx: x.toFixed(1), cy: y.toFixed(1), r: radius.toFixed(1), fill: fills.get(at) ?? palette.ground}));
  const names = routerNames(shapes.dots, palette, at => fills.has(at));
  /** @param {number[]} dots @param {string} word */
  const ends = (dots, word) =>
    dots.map(at => shapes.dots[at]).map(({x, y, radius}) => tag(x, y - radius - 9 * palette.pixel, word, palette, 13));
  return [svg("g", {"class": "routers", "stroke": palette.ink, "stroke-width": 0.9}, ...circles), ...names,
          ...ends(flow?.sources ?? [], "from"), ...ends(flow?.destinations ?? [], "to")];
}

/** @param {Shapes} shapes @param {Scene} scene @param {Palette} palette */
export function paint(shapes, scene, palette) {
  const bands = shapes.bands.map(({path, width}) => svg("path", {"d": path, "stroke-width": width}));
  const labels = uncrowded(shapes.labels, palette).map(({x, y, text, isUpright}) =>
    svg("text", {x, y: y + 4 * palette.pixel, transform: isUpright ? `rotate(-90 ${x} ${y})` : undefined}, text));
  const broken = shapes.links.filter(link => link.broken);
  return svg("g", {"text-anchor": "middle", "font-size": 11 * palette.pixel},
             svg("g", {"fill": "none", "stroke": palette.band, "stroke-linecap": "round"}, ...bands),
             svg("g", {fill: palette.ink, opacity: 0.7}, ...labels),
             // Lines keep their width when the picture is zoomed, which opens the gaps between them.
             svg("g", {class: palette.pixel < 1 ? "is-enlarged" : undefined}, ...channels(shapes, scene, palette)),
             ...broken.filter(link => link.path && !link.working).map(link => dashes(link.path, palette)),
             ...routers(shapes, scene, palette),
             svg("g", {class: "failed"}, ...broken.map(({x, y}) => cross(x, y, palette))));
}

export const legendSize = {width: 360, height: 56};

/** @param {Shapes} shapes @param {Scene} scene @param {Palette} palette */
export function paintLegend(shapes, {heat, flow, stuck}, palette) {
  const legend = svg("g", {"font-size": 12, "fill": palette.ink});
  /** @param {number} x @param {number} y @param {string} colour @param {number} width @param {string} text */
  const key = (x, y, colour, width, text) =>
    legend.append(svg("path", {"d": `M${x} ${y}h24`, "stroke": colour, "stroke-width": width}),
                  svg("text", {x: x + 30, y: y + 4}, text));
  if (heat) {
    const width = 220;
    const step = width / palette.heat.length;
    legend.append(svg("text", {y: 12}, heat.label),
                  ...palette.heat.map((fill, at) =>
                    svg("rect", {x: at * step, y: 20, width: step + 0.5, height: 12, fill})),
                  ...heat.ticks.map(([share, text]) =>
                    svg("text", {"x": share * width, "y": 47, "text-anchor": share > 0 ? "middle" : "start"}, text)));
    key(262, 26, stuck ? palette.alarm : palette.idle, stuck ? 5 : 1.5, stuck ? "stuck" : heat.none);
  }
  if (flow) {
    key(0, 26, palette.minimal, 4, "minimal paths");
    key(125, 26, palette.other, 4, "other paths");
    legend.append(svg("text", {y: 12}, "Widths and numbers: flits, for each 100 of the flow"));
  }
  if (shapes.failed.length > 0) {
    legend.append(dashes("M262 45h24", palette), cross(274, 45, palette), svg("text", {x: 292, y: 49}, "failed link"));
  }
  return legend;
}

/** A whole SVG file. @param {Shapes} shapes @param {Scene} scene @param {Palette} palette @param {string} subject */
export function pictureFile(shapes, scene, palette, subject) {
  const margin = 16;
  const line = 16;
  /** @param {string} text */
  const wrapped = text => text.match(/\S.{0,110}(?=\s|$)|\S{1,110}/g) ?? [];
  /** @param {string[]} lines @param {number} top */
  const written = (lines, top) => lines.map((text, at) => svg("text", {x: margin, y: top + line * (at + 1)}, text));
  const [above, below] = [wrapped(subject), wrapped(shapes.caption)];
  const top = 40 + line * above.length;
  const bottom = top + shapes.height + legendSize.height + 8;
  const [width, height] = [shapes.width, Math.ceil(bottom + line * below.length + margin)];
  const file = svg("svg", {width, height, "viewBox": `0 0 ${width} ${height}`, "font-size": 12, "fill": palette.ink,
                           "font-family": "Helvetica, Arial, sans-serif"},
                   svg("rect", {width, height, fill: palette.ground}),
                   svg("text", {"x": margin, "y": 24, "font-size": 15, "font-weight": "bold"}, scene.title),
                   ...written(above, 27),
                   svg("g", {transform: `translate(0 ${top})`}, paint(shapes, scene, palette)),
                   svg("g", {transform: `translate(${margin} ${bottom - legendSize.height})`},
                       paintLegend(shapes, scene, palette)),
                   ...written(below, bottom));
  return new XMLSerializer().serializeToString(file);
}
