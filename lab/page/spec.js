// Editing one key of `name:key=value,...`. Whether a spec is right is for the library to say.

/** @param {string} spec */
export const nameOf = spec => spec.split(/[:,]/)[0].trim().toLowerCase();

/** A comma inside parentheses belongs to its value. @param {string} text */
export function splitAtCommas(text) {
  const pieces = [""];
  let depth = 0;
  for (const letter of text) {
    depth += letter === "(" ? 1 : letter === ")" ? -1 : 0;
    if (letter === "," && depth === 0) pieces.push("");
    else pieces[pieces.length - 1] += letter;
  }
  return pieces;
}

/** Why this cannot be one key's value without breaking the rest of a spec, or else "". @param {string} value */
export function faultOf(value) {
  const pieces = splitAtCommas(`${value},`);
  if (pieces.length > 2) return "Give one value, with no comma. A decimal number takes a point, as in 0.5.";
  return pieces.at(-1) === "" ? "" : "A parenthesis has no partner.";
}

/** @param {string} spec */
const piecesOf = spec => splitAtCommas(spec.replace(/^[^:,]*[:,]?/, "")).filter(piece => piece.trim() !== "");

/** The first key may go unnamed, as in torus:8x8. @param {string[]} pieces @param {string} key */
function placeOf(pieces, key, isFirstKey = false) {
  if (isFirstKey && pieces.length > 0 && !pieces[0].includes("=")) return 0;
  return pieces.findIndex(piece => piece.includes("=") && piece.split("=")[0].trim().toLowerCase() === key);
}

/** @param {string} spec @param {string} key */
export function valueOf(spec, key, isFirstKey = false) {
  const pieces = piecesOf(spec);
  const piece = pieces[placeOf(pieces, key, isFirstKey)] ?? "";
  return piece.slice(piece.indexOf("=") + 1).trim();
}

/** An empty value removes the key. @param {string} spec @param {string} key @param {string} value */
export function withValue(spec, key, value, isFirstKey = false) {
  const pieces = piecesOf(spec);
  const place = placeOf(pieces, key, isFirstKey);
  const piece = place >= 0 && !(pieces[place] + value).includes("=") ? value : `${key}=${value}`;
  pieces.splice(place < 0 ? pieces.length : place, 1, ...(value === "" ? [] : [piece]));
  const name = spec.split(/[:,]/)[0];
  const isPath = name.includes(".");
  return pieces.length === 0 ? name : name + (isPath ? "," : ":") + pieces.join(",");
}

/** @param {string} spec @param {string} link */
export function withFailure(spec, link) {
  return withValue(spec, "remove-links", [valueOf(spec, "remove-links"), link].filter(Boolean).join("+"));
}

/** Links and routers are named by numbers that mean something else in another network. @param {string} spec */
export const withoutNamedFailures = spec => withValue(withValue(spec, "remove-links", ""), "remove-routers", "");

/**
 * Only `links` fail, in place of any that failed by chance or with a router.
 * @param {string} spec @param {string[]} links
 */
export function withOnlyFailures(spec, links) {
  const others = ["fail-links", "fail-routers", "fail-seed", "remove-routers"];
  return withValue(others.reduce((rest, key) => withValue(rest, key, ""), spec), "remove-links", links.join("+"));
}
