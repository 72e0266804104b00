// The lab in Chromium, and the command line to compare it with.
import assert from "node:assert/strict";
import {execSync} from "node:child_process";
import {mkdtempSync, readFileSync, rmSync} from "node:fs";
import {tmpdir} from "node:os";
import {dirname, delimiter, join, resolve} from "node:path";

import {fromFragment, toFragment} from "../../lab/page/fragment.js";
import {addressOf, launch, watch} from "./chromium.js";

export const labPath = resolve("build/lab.html");
export const scratch = mkdtempSync(join(tmpdir(), "loadline-lab-"));
process.on("exit", () => rmSync(scratch, {recursive: true}));
const path = dirname(resolve(process.env.LOADLINE ?? "build/loadline")) + delimiter + process.env.PATH;

/** Runs a command line in `scratch`, and returns its JSON. @param {string} command */
export const shell = command =>
  JSON.parse(execSync(`${command} --json --threads 1`, {cwd: scratch, env: {PATH: path}, encoding: "utf8"}));

/** @param {string} words */
export const native = words => shell(`loadline ${words}`);

export const desktop = {width: 1280, height: 900};
export const phone = {width: 390, height: 800};
export const dragonfly = {topology: "dragonfly:p=2,a=4,h=2", traffic: "adversarial"};
export const ring = {topology: "torus:8", traffic: "tornado", routing: "min"};

export async function openLab() {
  const browser = await launch();
  const page = await browser.newPage({offline: true, viewport: desktop});
  page.setDefaultTimeout(Number(process.env.PATIENCE_SECONDS ?? 120) * 1000);
  const faults = watch(page);
  await page.goto(addressOf(labPath));
  const settled = () => page.locator("#current[aria-busy=false]").waitFor();
  return {
    page,
    settled,
    field: (/** @type {string} */ name) => page.locator(`[name="${name}"]`),
    press: (/** @type {string} */ name) => page.getByRole("button", {name, exact: true}).click(),
    view: (/** @type {string} */ name) => page.locator(".views label", {hasText: name}).click(),
    asked: async (/** @type {string} */ key) => fromFragment(await page.evaluate(() => location.hash))[key],

    /** All the while, there must have been no script error and no request to the network. */
    async close() {
      await browser.close();
      assert.deepEqual(faults, []);
    },

    /** As if a link were followed. @param {Record<string, string>} question */
    async ask(question) {
      await page.goto(addressOf(labPath) + toFragment(question));
      await page.locator("#lab").waitFor();
    },

    /** Of the current answer. @param {string} selector */
    async text(selector, onceSettled = true) {
      if (onceSettled) await settled();
      return page.locator(`#current ${selector}`).innerText();
    },

    async bounds() {
      await settled();
      const refusal = await page.locator("#current .refusal").textContent();
      if (refusal) throw new Error(`${page.url()}: ${refusal}`);
      const [lower, upper] = await Promise.all(["lower", "upper"].map(
        async side => Number(await page.locator(`#current b.${side}`).getAttribute("data-value"))));
      return {lower, upper};
    },

    /** With the mouse, in the middle of its line. @param {string} name */
    async clickLink(name) {
      await settled();
      const {x, y} = await page.getByRole("button", {name, exact: true}).evaluate(target => {
        const line = /** @type {SVGPathElement} */ (target);
        line.scrollIntoView({block: "nearest"});
        const middle = line.getPointAtLength(line.getTotalLength() / 2);
        return new DOMPoint(middle.x, middle.y).matrixTransform(line.getScreenCTM() ?? undefined).toJSON();
      });
      await page.mouse.click(x, y);
    },

    /** @param {string} option @param {string} name @param {string | Buffer} content */
    async drop(option, name, content) {
      const dataTransfer = await page.evaluateHandle(file => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(file.bytes)], file.name));
        return transfer;
      }, {name, bytes: [...Buffer.from(content)]});
      await page.dispatchEvent("body", "dragover", {dataTransfer});
      await page.locator(`#drop-zones [data-option=${option}]:visible`).dispatchEvent("drop", {dataTransfer});
    },

    /** By the file chooser, from `scratch`. @param {string} option @param {string} name */
    async choose(option, name) {
      const chooser = page.waitForEvent("filechooser");
      await page.locator(`#${option}-fields`).getByText("Choose a file").click();
      await (await chooser).setFiles(join(scratch, name));
      await page.locator("#current .subject", {hasText: name}).waitFor();
    },

    /** What a button saves. @param {string} name */
    async download(name) {
      await settled();
      const saved = page.waitForEvent("download");
      await page.getByRole("button", {name}).click();
      return readFileSync(await (await saved).path(), "utf8");
    },
  };
}
