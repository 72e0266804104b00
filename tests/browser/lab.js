// The lab in Chromium, and the command line to compare it with.
import {execSync} from "node:child_process";
import {mkdtempSync, readFileSync, rmSync} from "node:fs";
import {tmpdir} from "node:os";
import {dirname, delimiter, join, resolve} from "node:path";

import {toFragment} from "../../lab/page/fragment.js";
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

export async function openLab() {
  const browser = await launch();
  const page = await browser.newPage({offline: true, viewport: {width: 1440, height: 900}});
  page.setDefaultTimeout(120_000);
  const faults = watch(page);
  await page.goto(addressOf(labPath));
  const settled = () => page.locator("#current[aria-busy=false]").waitFor();
  return {
    page,
    faults,
    settled,
    close: () => browser.close(),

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

    /** @param {string} option @param {string} name @param {string} text */
    async drop(option, name, text) {
      const dataTransfer = await page.evaluateHandle(file => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      }, {name, text});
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
