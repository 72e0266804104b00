// The library, on a thread of its own.
import {byId} from "./dom.js";

/** @import {Bounds, Outcome} from "./types.js" */

/** @type {WebAssembly.Module} */
let module;
let workerAddress = "";

/** Unpacks and compiles what the page carries. It must end before the first call. */
export async function loadLibrary() {
  const packed = await fetch(`data:application/gzip;base64,${byId("engine").textContent}`);
  const bytes = new Response(packed.body?.pipeThrough(new DecompressionStream("gzip")));
  module = await WebAssembly.compile(await bytes.arrayBuffer());
  workerAddress = URL.createObjectURL(new Blob([byId("worker").textContent ?? ""], {type: "text/javascript"}));
}

/** Takes one call at a time. */
export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  #isBusy = false;

  /**
   * Cancels any call before it, whose promise then never settles.
   * @param {string} call @param {object} request @param {(bounds: Bounds) => void} onBounds
   * @returns {Promise<Outcome>}
   */
  call(call, request = {}, onBounds = () => {}) {
    this.cancel();
    const worker = (this.#worker ??= startWorker());
    this.#isBusy = true;
    worker.postMessage({...request, call});
    return new Promise(resolve => {
      worker.onmessage = ({data}) => {
        if (data.bounds) return onBounds(data.bounds);
        this.#isBusy = false;
        resolve(data);
      };
      worker.onerror = error => {
        this.cancel();
        resolve({refusal: {field: "", message: `internal fault: ${error.message}`, isTooLarge: false}});
      };
    });
  }

  /** A page from a file shares no memory with its workers, so it cannot ask one to stop. It ends it. */
  cancel() {
    if (!this.#isBusy || !this.#worker) return;
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#worker = undefined;
    this.#isBusy = false;
  }
}

function startWorker() {
  const worker = new Worker(workerAddress);
  worker.postMessage(module);
  return worker;
}
