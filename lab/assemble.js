// Usage: node lab/assemble.js FOLDER OUT.html. Makes the one page, with the engine.js and engine.wasm of FOLDER.
import {readFileSync, renameSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {fileURLToPath} from "node:url";
import {gzipSync} from "node:zlib";

import {buildSync, transformSync} from "esbuild";

import {readTutorial} from "./lessons.js";

const [folder, out] = process.argv.slice(2);
const source = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));

/** esbuild writes no "</script" and no "</style". @param {string} path */
const bundled = path => buildSync({entryPoints: [source(path)], bundle: true, write: false}).outputFiles[0].text;

const loader = transformSync(readFileSync(join(folder, "engine.js"), "utf8"), {minify: true}).code;
/** @type {Record<string, string>} */
const parts = {
  style: bundled("page/style.css"),
  main: bundled("page/main.js"),
  worker: loader + bundled("page/worker.js"),
  engine: gzipSync(readFileSync(join(folder, "engine.wasm"))).toString("base64"),
  tutorial: JSON.stringify(readTutorial(source("../docs/tutorial.md"))).replaceAll("<", "\\u003c"),
};
const page = readFileSync(source("page/index.html"), "utf8").replace(/{{(\w+)}}/g, (_, name) => parts[name]);
writeFileSync(`${out}.part`, page);
renameSync(`${out}.part`, out);
console.log(`${out}: ${(Buffer.byteLength(page) / 1e6).toFixed(1)} MB`);
