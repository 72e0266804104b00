// Files of one's own. They become part of the question, so that a link carries them.
import {byId, html} from "./dom.js";

/** Chromium takes a URL of 2 MB. A question may hold several files, and pinning doubles them. */
const mostBytes = 150_000;

/** @typedef {{name: string, base64: string}} OwnFile */

/** Throws an Error whose message is for the user. @param {File} file @returns {Promise<OwnFile>} */
export async function readOwnFile(file) {
  if (file.size > mostBytes) {
    throw new Error(`${file.name}: ${Math.ceil(file.size / 1000)} kB are past the lab's limit of ` +
                    `${mostBytes / 1000} kB a file; give it to the command line`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const base64 = btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""));
  // Commas, colons and plus signs mean something in a spec.
  return {name: file.name.replace(/[^\p{L}\p{N}._-]/gu, "_"), base64};
}

/** @param {(file: File) => void} take */
export function chooseFile(take) {
  const input = html("input", {type: "file"});
  input.addEventListener("change", () => input.files?.[0] && take(input.files[0]));
  input.click();
}

/** A file over the page shows a zone for each option. @param {(option: string, file: File) => void} take */
export function acceptDrops(take) {
  const zones = byId("drop-zones");
  addEventListener("dragover", event => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zones.hidden = false;
    for (const zone of zones.children) zone.classList.toggle("is-over", zone === event.target);
  });
  zones.addEventListener("dragleave", event => (zones.hidden = !event.relatedTarget));
  zones.addEventListener("drop", event => {
    event.preventDefault();
    zones.hidden = true;
    const option = /** @type {HTMLElement} */ (event.target).dataset.option;
    const file = event.dataTransfer?.files[0];
    if (option && file) take(option, file);
  });
}
