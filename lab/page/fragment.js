// A question as the fragment of a URL.

/** @import {Question} from "./types.js" */

/** Specs stay readable. @param {string} text */
const escaped = text => encodeURIComponent(text).replace(/%(3A|2B|2C|2F|3D)/g, decodeURIComponent);

/** @param {Question} question */
export function toFragment(question) {
  return "#" + Object.entries(question).map(([key, value]) => `${encodeURIComponent(key)}=${escaped(value)}`).join("&");
}

/** A plus sign joins failed links and patterns, so it is no space. @param {string} fragment @returns {Question} */
export const fromFragment = fragment =>
  Object.fromEntries(new URLSearchParams(fragment.slice(1).replaceAll("+", "%2B")));
