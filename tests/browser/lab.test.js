// Drives build/lab.html from a file: URL, with the network off, and holds its answers against build/loadline.
// Run it by `scripts/lab test`.
import assert from "node:assert/strict";
import {copyFileSync, readFileSync, statSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {test} from "node:test";

import {readTutorial} from "../../lab/lessons.js";
import {fromFragment} from "../../lab/page/fragment.js";
import {labPath, native, openLab, scratch, shell} from "./lab.js";

const lab = await openLab();
const {page} = lab;
const gap = 0.001;
const dragonfly = {topology: "dragonfly:p=2,a=4,h=2", traffic: "adversarial"};
const ring = {topology: "torus:8", traffic: "tornado", routing: "min"};
const field = (/** @type {string} */ name) => page.locator(`[name="${name}"]`);
const press = (/** @type {string} */ name) => page.getByRole("button", {name, exact: true}).click();
const view = (/** @type {string} */ name) => page.locator(".views label", {hasText: name}).click();
const asked = async (/** @type {string} */ key) => fromFragment(await page.evaluate(() => location.hash))[key];

/** @param {number} expected */
async function assertThroughput(expected) {
  const {lower, upper} = await lab.bounds();
  assert.ok(lower <= expected * (1 + 1e-9) && expected <= upper * (1 + 1e-9) && upper <= lower * (1 + gap),
            `${expected} is not between ${lower} and ${upper}`);
}

/** The command line that the page shows, run natively, brackets the same value. */
async function assertAsNative() {
  const {lower, upper} = await lab.bounds();
  const command = await lab.text(".shell");
  const result = shell(command);
  assert.ok(upper <= lower * (1 + gap + 1e-6), `${command}: ${lower} to ${upper} is not closed`);
  assert.ok(lower <= result.upper_bound * (1 + 1e-7) && result.lower_bound <= upper * (1 + 1e-7),
            `${command}: ${lower} to ${upper} misses ${result.lower_bound} to ${result.upper_bound}`);
  assert.equal(await page.locator("#current .error:visible").count(), 0, command);
}

test("it is one small file, and opens by solving an example", async () => {
  assert.ok(statSync(labPath).size <= 6e6);
  await assertThroughput(9 / 16);
  assert.match(await lab.text(".explanation"), /cannot pass 40\.5 \/ 72 = 0\.5625/);
  assert.ok(await page.locator("#current .heat path").count() > 0);
});

test("the heading names the minimal set and the model", async () => {
  await lab.ask({topology: "torus:6", traffic: "tornado", routing: "ugal:valiant=2", minimal: "ksp:k=2"});
  assert.match(await lab.text(".subject"), /routing \(minimal ksp:k=2, model draw\)$/);
  await assertAsNative();
});

test("every family, chosen from the list, agrees with the command line", async () => {
  await lab.ask({topology: "torus:3", traffic: "permutation"});
  for (const {name} of native("list families").families) {
    await field("topology-form").selectOption(name);
    assert.ok((await asked("topology")).startsWith(name));
    await assertAsNative();
  }
});

test("every routing and model of the LP agrees with the command line", async () => {
  const {routings, models} = native("list all");
  for (const {name, engines} of routings) {
    // The next test gives `tables` its files.
    if (!engines.includes("LP") || name === "tables") continue;
    await lab.ask({topology: "torus:4x4", traffic: "permutation"});
    await field("routing-form").selectOption(name);
    await assertAsNative();
  }
  for (const {name} of models) {
    await lab.ask({topology: "dragonfly:p=2,a=4,h=2,remove-links=0-4", traffic: "permutation"});
    await field("model").selectOption(name);
    await assertAsNative();
  }
  await lab.ask(dragonfly);
  await page.locator("#routing-fields summary").click();
  await field("via").fill("groups");
  await field("via").press("Enter");
  assert.equal(await asked("routing"), "ugal:via=groups");
  await assertAsNative();
});

test("a fabric's own forwarding tables agree with the command line", async () => {
  for (const name of ["cluster.ibnetdiscover", "cluster.lfts"]) {
    copyFileSync(join("docs/examples", name), join(scratch, name));
  }
  await lab.ask({topology: "file", traffic: "permutation", routing: "tables", show: "gain,proof"});
  await lab.choose("topology", "cluster.ibnetdiscover");
  await lab.choose("routing", "cluster.lfts");
  await assertAsNative();
});

test("a long solve shows its bounds closing, and the next change ends it", async () => {
  await lab.ask({topology: "jellyfish:routers=300,degree=8,p=4", traffic: "permutation", gap: "0.00003"});
  await page.locator("#current .funnel").waitFor();
  const early = await page.locator("#current .upper[data-value]").getAttribute("data-value");
  await page.locator(`#current .upper[data-value]:not([data-value="${early}"])`).waitFor();
  assert.equal(await lab.text(".throughput", false), "solving…");
  const ended = Promise.race(page.workers().map(worker => new Promise(end => worker.once("close", end))));
  await field("topology").fill("torus:16");
  await ended;
  await assertAsNative();
});

test("a click fails a link, another restores it, and Back undoes either", async () => {
  await lab.ask(ring);
  await assertThroughput(1 / 3);
  await lab.clickLink("fail link 0-1");
  assert.equal(await asked("topology"), "torus:8,remove-links=0-1");
  await assertAsNative();
  assert.equal(await page.locator("#current .failed > g").count(), 1);
  await lab.clickLink("fail link 4-5");
  assert.match(await lab.text(".refusal"), /not connected/);
  await lab.clickLink("restore link 0-1");
  assert.equal(await asked("topology"), "torus:8,remove-links=4-5");
  await page.goBack();
  await page.goBack();
  assert.equal(await field("topology").inputValue(), "torus:8,remove-links=0-1");
  await press("Restore all links");
  assert.equal(await asked("topology"), "torus:8");
});

test("one of the links that failed by chance can be restored", async () => {
  await lab.ask({topology: "torus:4x4,fail-links=10%"});
  await lab.settled();
  const restorable = page.getByRole("button", {name: /^restore link/});
  assert.equal(await restorable.count(), 3);
  await restorable.first().press("Enter");
  await lab.settled();
  assert.equal(await restorable.count(), 2);
});

test("two routers show the split of their flow, by mouse or by keyboard", async () => {
  await lab.ask({topology: "torus:5", traffic: "tornado"});
  await lab.settled();
  await press("router 0");
  await lab.settled();
  assert.equal(await page.locator(".is-partner").getAttribute("aria-label"), "router 2");
  await press("router 2");
  // Half a flit goes clockwise and a third the other way.
  assert.match(await lab.text(".explanation"), /from router 0 to router 2.*Valiant, 3 hops: 0 4 3 2\s*0\.4\s/s);
  assert.ok(await page.locator("#current .other path").count() > 0);
  for (const key of ["ArrowLeft", "Enter", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  assert.equal(await asked("flow"), "1,0");
  assert.match(await lab.text(".explanation"), /sends nothing from 1 to 0/);
});

test("loads and prices are told for each channel", async () => {
  await lab.ask(dragonfly);
  await lab.settled();
  const link = page.getByRole("button", {name: "fail link 0-4", exact: true});
  await link.focus();
  assert.match(await lab.text(".hint"), /0->4: 100% full\. 4->0: 100% full/);
  await view("Prices");
  await link.focus();
  assert.match(await lab.text(".hint"), /0->4: toll 1\. 4->0: toll 0\.5/);
  await page.getByLabel("upgrades").check();
  assert.match(await lab.text(".explanation"), /class global.*0\.61875/);
});

test("a pinned answer stays beside the next, also in a link", async () => {
  await lab.ask({...dragonfly, routing: "min"});
  await lab.settled();
  await press("Pin to compare");
  await field("routing-form").selectOption("valiant");
  await page.reload();
  await page.getByText("3.5 times the pinned throughput").waitFor();
  assert.equal(await page.locator("#pinned .throughput").textContent(), "0.125");
  await press("Unpin");
  assert.ok(await page.locator("#pinned").isHidden());
});

test("files of one's own are read, travel in the link, and stay text", async () => {
  const name = "<img/src=x>é";
  const edges = `\uFEFFa b\r\nb ${name}\r\n${name.normalize("NFD")} d\r\nd a\r\n`;
  await lab.ask({topology: "torus:4", routing: "min"});
  await lab.drop("topology", "my ring.edges", edges);
  await page.getByText("4 routers").first().waitFor();
  writeFileSync(join(scratch, "my_ring.edges"), edges);
  writeFileSync(join(scratch, "rates.txt"), "0 4 0 0\n0 0 0 0\n0 0 0 0\n0 0 1 0\n");
  await field("traffic-form").selectOption("file");
  await lab.choose("traffic", "rates.txt");
  await page.reload();
  await assertAsNative();
  assert.equal(await page.getByRole("button", {name: `router ${name}`}).count(), 1);
  await lab.ask({topology: "<img src=x>'", traffic: "<b>", flow: "<i>"});
  assert.match(await lab.text(".refusal"), /<img src=x>/);
  assert.equal(await page.locator("main img, aside img:not(#lessons img), #question b").count(), 0);
});

test("bad input gets the library's message beside its field", async () => {
  /** @type {[string, string, RegExp][]} */
  const cases = [["topology", "torus:8xq", /give whole numbers/], ["traffic", "tornadoe", /nearest is 'tornado'/],
                 ["routing", "romm", /torus/], ["gap", "0", /without CLP/], ["seed", "x", /seed/]];
  for (const [name, value, message] of cases) {
    await lab.ask({...dragonfly, [name]: value});
    await lab.settled();
    assert.match(await page.locator(`.field:has([name=${name}][aria-invalid=true]) .error`).innerText(), message);
  }
  await lab.ask({topology: "dragonfly:p=8,a=16,h=8", traffic: "adversarial"});
  assert.match(await lab.text(".refusal"), /2064 routers are past the lab's limit/);
  assert.equal(await lab.text(".shell"), "loadline throughput dragonfly:p=8,a=16,h=8 --traffic adversarial");
  await lab.drop("topology", "net.gml", "graph [ node [ id 0 ] ]");
  await page.locator("#topology-fields .error", {hasText: "convert it"}).waitFor();
  await lab.drop("traffic", "big.csv", "0,1,1\n".repeat(30_000));
  await page.getByText("past the lab's limit of 150 kB").waitFor();
});

test("queues fill past the limit, and the curve is that of the command line", async () => {
  await lab.ask(ring);
  await view("Simulate");
  await page.locator("#curve[aria-busy=false] circle").first().waitFor();
  const loads = (await page.locator("#curve circle").allTextContents()).map(text => Number(text.split(/[ :]/)[1]));
  assert.ok(loads.length >= 10 && Math.max(...loads) > 0.9 / 3 && Math.max(...loads) <= 1 / 3, String(loads));
  const saved = JSON.parse(await lab.download("Save JSON"));
  assert.equal(saved.latency, shell(await lab.text(".shell")).latency);
  await page.locator("#load").fill("0.5");
  assert.equal(await asked("load"), "0.5");
  await page.getByRole("button", {name: "fail link 0-1"}).focus();
  await page.locator("#current .hint", {hasText: /0->1: \d{3} flits\. 1->0: 0 flits/}).waitFor();
  await page.getByText("A full run at load 0.5 is saturated").waitFor();
});

test("a ring with one VC and no classes deadlocks, and shows its cycle", async () => {
  await lab.ask({...ring, view: "queues", load: "0.2"});
  await field("router").selectOption("wormhole");
  await field("vcs").fill("1");
  await page.locator("#run-fault", {hasText: /2/}).waitFor();
  await field("no-vc-classes").check();
  await page.locator("#run-fault", {hasText: "Deadlock"}).waitFor();
  assert.equal((await lab.text("#run-fault")).match(/\d->\d/g)?.length, 8);
  assert.ok(await page.locator("#current .deadlock path").count() > 0);
  assert.match(await lab.text(".python"), /^loadline\.simulate\("torus:8", .*vcs=1, no_vc_classes=True\)$/);
});

test("each lesson wants a prediction first, and each of its commands has an answer", async () => {
  const titles = readFileSync("docs/tutorial.md", "utf8").match(/(?<=^## )\d+\..*/gm) ?? [];
  assert.equal(readTutorial("docs/tutorial.md").lessons.length, titles.length);
  await lab.ask(ring);
  await press("Lessons");
  await page.locator("#lessons li a").first().click();
  for (const title of titles) {
    assert.equal(await page.locator("#lessons h2").textContent(), title);
    await press("Show the answer");
    assert.equal(await page.locator(".revealed").count(), 0);
    await page.getByLabel("Your prediction").fill("<b>half");
    await press("Show the answer");
    assert.match(await page.locator(".revealed").innerText(), /You predicted: <b>half\s+\S/);
    for (const link of await page.locator("a.try").all()) {
      await link.click();
      assert.ok((await lab.bounds()).lower > 0, page.url());
      assert.equal(await page.locator("#current .explanation .error").count(), 0, page.url());
    }
    if (title !== titles.at(-1)) await page.getByRole("link", {name: "Next"}).click();
  }
});

test("it saves the picture and the result, and shows the Python call", async () => {
  await lab.ask({...dragonfly, routing: "ugal", model: "3"});
  assert.equal(await lab.text(".python"),
               'loadline.throughput("dragonfly:p=2,a=4,h=2", traffic="adversarial", routing="ugal", model="3")');
  const saved = JSON.parse(await lab.download("Save JSON"));
  assert.deepEqual(Object.keys(saved), Object.keys(shell(await lab.text(".shell"))));
  const circles = await page.evaluate(
    text => new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("svg circle").length,
    await lab.download("Save SVG"));
  assert.equal(circles, 36);
});

test("it fits a phone, and follows dark mode", async () => {
  await page.setViewportSize({width: 390, height: 800});
  for (const more of ["show=proof,ladder", "view=queues", "lesson=4"]) {
    await lab.ask({...dragonfly, ...fromFragment(`#${more}`)});
    await lab.settled();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  }
  await page.emulateMedia({colorScheme: "dark"});
  await page.locator('#current circle[fill="#1b1e24"]').first().waitFor();
});

test("all that time it had no script error and asked the network for nothing", () => assert.deepEqual(lab.faults, []));

test.after(() => lab.close());
