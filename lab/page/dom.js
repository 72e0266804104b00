// Making elements. A string always becomes text, never markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string} Child */

/** @template {Element} Made @param {Made} made @param {Attributes} attributes @param {Child[]} children */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  made.append(...children);
  return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} label @param {() => void} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
  const made = html("button", {type: "button", ...attributes}, label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} value @param {number} digits */
export const rounded = (value, digits = 4) => String(Number(value.toPrecision(digits)));

/** @param {string} name @param {string} type @param {string} text */
export function save(name, type, text) {
  const address = URL.createObjectURL(new Blob([text], {type}));
  html("a", {href: address, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** A page that is served over plain http has no `navigator.clipboard`. @param {string} text */
function copied(text) {
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isDone = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isDone;
}

/** @param {string} label @param {() => string} text @param {Attributes} attributes */
export function copyButton(label, text, attributes = {}) {
  const made = button(label, () => {
    if (!copied(text())) return void prompt("The browser did not allow copying. Copy it from here:", text());
    made.textContent = "Copied";
    setTimeout(() => (made.textContent = label), 1500);
  }, attributes);
  return made;
}
