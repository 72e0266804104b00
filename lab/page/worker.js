// Runs the library. The first message is its compiled module, and each later one a request.

/** Emscripten's loader, which lab/assemble.js puts in front of this file. @type {(settings: object) => Promise<any>} */
const createEngine = /** @type {any} */ (globalThis).createEngine;

/** @param {WebAssembly.Module} module @returns {Promise<(request: object) => void>} */
async function start(module) {
  const library = await createEngine({
    instantiateWasm(/** @type {WebAssembly.Imports} */ imports, /** @type {Function} */ receive) {
      WebAssembly.instantiate(module, imports).then(instance => receive(instance, module), reportError);
    },
  });
  /** @param {number} address @returns {string} */
  const read = address => library.UTF8ToString(address);
  const send = library.addFunction((/** @type {number} */ json) => postMessage(JSON.parse(read(json))), "vp");
  const compose = library.addFunction(
    (/** @type {number} */ name) => library.stringToNewUTF8(read(name).normalize("NFKC")), "pp");
  return request => {
    const json = library.stringToNewUTF8(JSON.stringify(request));
    library._lab_call(json, send, compose);
    library._free(json);
  };
}

/** @type {ReturnType<typeof start> | undefined} */
let started;
onmessage = ({data}) => {
  if (started) started.then(call => call(data)).catch(reportError);
  else started = start(data);
};
