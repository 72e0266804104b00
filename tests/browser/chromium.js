// Starts the machine's Chromium for a test, with no way to the network.
import {existsSync} from "node:fs";
import {delimiter, join} from "node:path";
import {pathToFileURL} from "node:url";

/** Ends the test with a message in place of a stack. @param {string} what @returns {never} */
export function missing(what) {
  console.error(`The browser test needs ${what}; run: scripts/setup test`);
  process.exit(1);
}

/** The path of the first of these programs on the PATH. @param {string[]} names */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap(name => folders.map(folder => join(folder, name))).find(existsSync);
}

/** The variable CHROMIUM may name the program. */
export async function launch() {
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");
  if (!executablePath || !existsSync(executablePath)) missing("Chromium, on the PATH or named by CHROMIUM");
  const {chromium} = await import("playwright-core").catch(() => missing("the npm package playwright-core"));
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
}

/** @param {string} file */
export const addressOf = file => pathToFileURL(file).href;

/**
 * A list that gathers the page's script errors, its console's errors, and its requests for anything but itself.
 * @param {import("playwright-core").Page} page
 */
export function watch(page) {
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", error => faults.push(`script error: ${error.message}`));
  page.on("console", message => message.type() === "error" && faults.push(`console: ${message.text()}`));
  page.on("request", request => {
    const isOwn = request.isNavigationRequest() || /^(data|blob):/.test(request.url());
    if (!isOwn) faults.push(`request: ${request.url()}`);
  });
  return faults;
}
