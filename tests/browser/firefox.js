// Drives a stock Firefox through geckodriver, by the WebDriver protocol. Playwright can drive only its own build.
import {spawn} from "node:child_process";
import {existsSync} from "node:fs";
import {resolve} from "node:path";
import {createInterface} from "node:readline";
import {setTimeout as sleep} from "node:timers/promises";

const folder = resolve("build/lab/firefox/bin");
const elementKey = "element-6066-11e4-a52e-4f735466cecf";

export const hasFirefox = existsSync(`${folder}/geckodriver`);

export async function openFirefox() {
  const driver = spawn(`${folder}/geckodriver`, ["--port", "0", "--websocket-port", "0"],
                       {stdio: ["ignore", "pipe", "ignore"]});
  let address = "";
  for await (const line of createInterface(driver.stdout)) {
    address = /Listening on (\S+)/.exec(line)?.[1] ?? "";
    if (address) break;
  }
  driver.stdout.resume();

  /** @param {string} path @param {object} body */
  async function post(path, body, method = "POST") {
    const request = {method, body: JSON.stringify(body), headers: {"Content-Type": "application/json"}};
    const {value} = await (await fetch(`http://${address}${path}`, request)).json();
    if (value?.error) throw new Error(`${path} ${JSON.stringify(body)}: ${value.message}`);
    return value;
  }

  // With no names resolved, Firefox cannot call any service of its own.
  const prefs = {"network.dns.disabled": true, "network.proxy.type": 0};
  const options = {binary: `${folder}/FirefoxApp/firefox`, args: ["-headless", "--width=1280", "--height=1000"], prefs};
  const capabilities = {alwaysMatch: {"moz:firefoxOptions": options, "timeouts": {implicit: 120_000}}};
  const {sessionId} = await post("/session", {capabilities}).catch(error => {
    driver.kill();
    throw error;
  });
  const session = `/session/${sessionId}`;
  const find = (/** @type {string} */ value) => post(`${session}/element`, {using: "css selector", value});
  const pathOf = async (/** @type {string} */ selector) => `${session}/element/${(await find(selector))[elementKey]}`;
  /** @param {string} selector @returns {Promise<string[]>} */
  const texts = selector => post(`${session}/execute/sync`, {
    script: "return Array.from(document.querySelectorAll(arguments[0]), one => one.textContent)", args: [selector]});

  return {
    texts,
    open: (/** @type {string} */ url) => post(`${session}/url`, {url}),
    reload: () => post(`${session}/refresh`, {}),
    /** @param {string} selector */
    click: async selector => post(`${await pathOf(selector)}/click`, {}),
    /** @param {string} selector @param {string} text */
    type: async (selector, text) => post(`${await pathOf(selector)}/value`, {text}),

    /** With the mouse, in the middle of its box, whatever lies on top there. @param {string} selector */
    async clickAt(selector) {
      const actions = [{type: "pointerMove", origin: await find(selector), x: 0, y: 0},
                       {type: "pointerDown", button: 0}, {type: "pointerUp", button: 0}];
      await post(`${session}/actions`, {actions: [{type: "pointer", id: "mouse", actions}]});
    },

    /** Throws unless the text of such an element comes to match. @param {string} selector @param {RegExp} pattern */
    async expect(selector, pattern) {
      for (const end = Date.now() + 120_000; Date.now() < end; await sleep(100)) {
        if ((await texts(selector)).some(text => pattern.test(text))) return;
      }
      throw new Error(`${selector} has ${JSON.stringify(await texts(selector))}, and not ${pattern}`);
    },

    async close() {
      await post(session, {}, "DELETE").finally(() => driver.kill());
    },
  };
}
