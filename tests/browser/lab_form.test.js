// The lab's form always has a way out, and reads files as the command does.
import assert from "node:assert/strict";
import {test} from "node:test";

import {labPath, openLab, ring} from "./lab.js";

const lab = await openLab();
const {page, field, press, asked} = lab;
const errors = page.locator("#question .error:visible");

/** @param {string} name @param {string} value */
async function enter(name, value) {
  await field(name).first().fill(value);
  await field(name).first().press("Enter");
  await lab.settled();
}

test("failed links do not outlive a change of size", async () => {
  await lab.ask({...ring, topology: "torus:8,remove-links=7-0"});
  await enter("size", "6");
  assert.equal(await asked("topology"), "torus:6");
  await lab.ask({...ring, topology: "torus:6,remove-links=7-0"});
  await press("Restore all links");
  assert.equal(await asked("topology"), "torus:6");
});

test("a field can clear whatever was typed into it", async () => {
  await lab.ask(ring);
  for (const typed of ["4,4", "4,p=2", "a=b", "(4", "4)"]) {
    await enter("size", typed);
    assert.equal(await errors.count(), 1, typed);
    await enter("size", "8");
    assert.equal(await errors.count(), 0, typed);
    assert.equal(await lab.text(".throughput"), "0.3333");
  }
});

test("a dropped file outlives an edit of its name", async () => {
  await lab.ask({topology: "torus:4", routing: "min"});
  await lab.drop("topology", "ring.edges", "a b\nb c\nc a\n");
  await page.getByText("3 routers").first().waitFor();
  await enter("path", "rin");
  assert.match(await errors.innerText(), /still holds ring\.edges/);
  await enter("path", "ring.edges");
  assert.match(await lab.text(".facts"), /^3 routers/);
});

test("a GBK file is refused until its encoding is named, and never merges routers", async () => {
  // A ring of 北京, 上海, 广州 and 深圳.
  const names = ["b1b1bea9", "c9cfbaa3", "b9e3d6dd", "c9eedbda"];
  const gbk = Buffer.from(names.map((name, at) => `${name}20${names[(at + 1) % 4]}0a`).join(""), "hex");
  await lab.ask({topology: "torus:5", routing: "min"});
  await lab.drop("topology", "cities.edges", gbk);
  await page.locator("#current .refusal", {hasText: "encoding"}).waitFor();
  await enter("encoding", "gbq");
  assert.match(await lab.text(".refusal"), /gbq is not known/);
  await enter("encoding", "gbk");
  await page.reload();
  assert.match(await lab.text(".facts"), /^4 routers/);
  assert.equal(await page.getByRole("button", {name: "router 深圳"}).count(), 1);
  await lab.drop("topology", "wide.edges", Buffer.from("\uFEFFä b\r\nb c\r\n", "utf16le"));
  await page.getByRole("button", {name: "router ä"}).waitFor();
});

test("a message about a file stays while the simulator runs", async () => {
  await lab.ask({...ring, view: "queues", cycles: "200"});
  await lab.drop("traffic", "big.csv", "0,1,1\n".repeat(30_000));
  await errors.waitFor();
  const cycle = await page.locator("#cycle").innerText();
  await page.locator("#cycle").filter({hasNotText: cycle}).waitFor();
  assert.match(await errors.innerText(), /past the lab's limit of 150 kB/);
});

test("a mistyped key in a link is refused, with the nearest one", async () => {
  await lab.ask({topology: "torus:8", trafic: "tornado", routing: "min", view: "price"});
  assert.match(await lab.text(".refusal"), /trafic.*traffic/);
  assert.match(await page.locator("#link-fault").innerText(), /"trafic".*"price"/);
  await press("Leave it out");
  assert.equal(await lab.text(".throughput"), "1");
});

test("a link is copied on a plain http site", async () => {
  const address = "http://course.invalid/lab.html#topology=torus:8";
  await page.route("http://course.invalid/**", route => route.fulfill({path: labPath}));
  await page.goto(address);
  await lab.settled();
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await press("Copy link");
  await field("topology").selectText();
  await page.keyboard.press("Control+V");
  assert.equal(await field("topology").inputValue(), address);
});

test.after(() => lab.close());
