// Runs the library. The first message is its compiled module, and each later one a request.
import {bytesPrefix} from "./question.js";

/** Emscripten's loader, which lab/assemble.js puts in front of this file. @type {(settings: object) => Promise<any>} */
const createEngine = /** @type {any} */ (globalThis).createEngine;

/** What the library asks of the browser, in place of ICU. @type {Record<string, (...values: any[]) => string>} */
const services = {
  compose: text => text.normalize("NFKC"),
  decode: (bytes, encoding) => new TextDecoder(encoding).decode(Uint8Array.from(bytes)),
};

/** Null if the browser cannot do it, as for an unknown encoding. @param {[string, ...unknown[]]} call */
function served([service, ...values]) {
  try {
    return services[service](...values);
  } catch {
    return null;
  }
}

/** Each file's bytes, by its name. @param {Record<string, string>} files By their keys in a question. */
const bytesOf = files => Object.fromEntries(Object.entries(files).map(([key, content]) => [
  key.slice(key.indexOf(".") + 1),
  key.startsWith(bytesPrefix) ? Array.from(atob(content), letter => letter.charCodeAt(0))
                              : Array.from(new TextEncoder().encode(content))]));

/** @param {WebAssembly.Module} module @returns {Promise<(request: {files?: Record<string, string>}) => void>} */
async function start(module) {
  const library = await createEngine({
    instantiateWasm(/** @type {WebAssembly.Imports} */ imports, /** @type {Function} */ receive) {
      WebAssembly.instantiate(module, imports).then(instance => receive(instance, module), reportError);
    },
  });
  const read = (/** @type {number} */ address) => JSON.parse(library.UTF8ToString(address));
  const write = (/** @type {unknown} */ value) => library.stringToNewUTF8(JSON.stringify(value));
  const send = library.addFunction((/** @type {number} */ json) => postMessage(read(json)), "vp");
  const serve = library.addFunction((/** @type {number} */ json) => write(served(read(json))), "pp");
  return request => {
    const json = write({...request, files: bytesOf(request.files ?? {})});
    library._lab_call(json, send, serve);
    library._free(json);
  };
}

/** @type {ReturnType<typeof start> | undefined} */
let started;
onmessage = ({data}) => {
  if (started) started.then(call => call(data)).catch(reportError);
  else started = start(data);
};
