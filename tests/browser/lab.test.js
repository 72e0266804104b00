// Drives build/lab.html from a file: URL, with the network off, and holds its answers against build/loadline.
// Run it by `scripts/lab test`.
import assert from "node:assert/strict";
import {copyFileSync, statSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {test} from "node:test";

import {fromFragment} from "../../lab/page/fragment.js";
import {dragonfly, labPath, native, openLab, phone, ring, scratch, shell} from "./lab.js";

const lab = await openLab();
const {page, field, press, view, asked} = lab;
const gap = 0.001;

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
  assert.ok(await page.locator("#current .heat path").count() > 0);
});

test("the command, the Python call and the saved JSON give the page's figures", async () => {
  for (const question of [dragonfly, {topology: "slimfly:q=5", traffic: "adversarial"}, {...ring, routing: "ugal-l"}]) {
    await lab.ask(question);
    const [shown, facts, command] = [await lab.text(".throughput"), await lab.text(".facts"), await lab.text(".shell")];
    for (const result of [shell(command), JSON.parse(await lab.download("Save JSON"))]) {
      assert.equal(Number(result.throughput.toPrecision(4)), Number(shown), command);
      assert.ok(Math.abs(result.mean_hops - Number(/([\d.]+) hops/.exec(facts)?.[1])) < 0.02, facts);
    }
    /** @type {string[]} */
    const keywords = (await lab.text(".python")).match(/\w+(?==[^=]*?(, |\)$))/g) ?? [];
    for (const [, flag] of command.matchAll(/--(\S+)/g)) assert.ok(keywords.includes(flag.replace("-", "_")), flag);
  }
});

test("a flow's sentence counts the same paths as minimal that its table does", async () => {
  for (const model of ["3", "5", "draw"]) {
    await lab.ask({topology: "slimfly:q=5", traffic: "adversarial", model, view: "paths", flow: "0,2"});
    const text = await lab.text(".explanation");
    const [, share] = /^0 1 2\s+minimal\s+2\s+([\d.]+)$/m.exec(text) ?? [];
    assert.ok(text.includes(`, ${share}% takes a minimal path`), text);
    assert.doesNotMatch(text, /detour\s+2\s/);
  }
});

test("a pair with no traffic is shown on its shortest path", async () => {
  await lab.ask({...ring, routing: "ugal", view: "paths", flow: "0,1"});
  assert.match(await lab.text(".explanation"), /sends nothing from 0 to 1.*\n0 1\s+minimal\s+1\s+100$/s);
});

test("the LP's stand-in for a simulated routing says so, in a saved picture too", async () => {
  await lab.ask({...dragonfly, routing: "ugal-l"});
  assert.match(await lab.text(".headline"), /^Stand-in/);
  assert.match(await lab.text(".stand-in"), /Only the simulator runs ugal-l.*ugal, which stands in/);
  assert.match((await lab.download("Save SVG")).replace(/(<[^>]*>)+/g, " "), /stand-in throughput 0\.5625.*stands in/);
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
  await lab.ask({topology: "torus:5", traffic: "tornado", model: "3"});
  await lab.settled();
  await press("router 0");
  await lab.settled();
  assert.equal(await page.locator(".is-partner").getAttribute("aria-label"), "router 2");
  await press("router 2");
  // Half a flit goes clockwise and a third the other way.
  assert.match(await lab.text(".explanation"), /from router 0 to router 2.*0 4 3 2\s+detour\s+3\s+40\b/s);
  assert.ok(await page.locator("#current .other path").count() > 0);
  for (const key of ["ArrowLeft", "Enter", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  assert.equal(await asked("flow"), "1,0");
  assert.match(await lab.text(".explanation"), /sends nothing from 1 to 0/);
});

test("loads and prices are told for each channel", async () => {
  await lab.ask({...dragonfly, model: "3"});
  await lab.settled();
  const link = page.getByRole("button", {name: "fail link 0-4", exact: true});
  await link.focus();
  assert.match(await lab.text(".hint"), /0->4: 100% full\. 4->0: 100% full/);
  await view("Prices");
  await link.focus();
  assert.match(await lab.text(".hint"), /0->4: price 1\. 4->0: price 0\.5/);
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

test("the sweep passes the limit, states its finding, and keeps its points", async () => {
  await lab.ask(ring);
  await view("Simulate");
  await page.locator("#finding", {hasText: "Done."}).waitFor();
  const finding = await lab.text("#finding");
  const [, low, high] = /saturates between ([\d.]+) and ([\d.]+); the LP says 0\.3333\./.exec(finding) ?? [];
  assert.ok(Number(low) > 0.3 && Number(low) < Number(high) && Number(high) < 0.35, finding);
  assert.ok((await page.locator("#curve .failure").allTextContents()).includes("load 0.367: saturated"));
  const curve = await page.locator("#curve").innerHTML();
  await view("Prices");
  await page.evaluate(() => document.getElementById("curve")?.replaceChildren());
  await view("Simulate");
  assert.equal(await page.locator("#curve").innerHTML(), curve);
  await page.locator("#router-used", {hasText: `has ${shell(await lab.text(".shell")).vcs} VCs`}).waitFor();
});

test("the slider keeps its range when a load from another network is dragged down", async () => {
  await lab.ask({...ring, view: "queues", load: "0.9", cycles: "200"});
  await page.locator("#load-value", {hasText: "0.9"}).waitFor();
  await page.locator("#load").fill("0.6");
  assert.equal(await page.locator("#load").getAttribute("max"), "0.9");
});

test("the simulator runs every routing that has no LP", async () => {
  const names = await field("routing-form").locator("option", {hasText: "(simulator)"}).evaluateAll(
    options => options.map(option => option.getAttribute("value") ?? ""));
  assert.ok(names.includes("ugal-l-vc") && names.includes("booksim-ugal"), String(names));
  for (const routing of names) {
    const topology = {duato: "torus:4x4", omniwar: "hyperx:3x3"}[routing] ?? "dragonfly:p=1,a=2,h=1";
    await lab.ask({topology, routing, view: "queues", load: "0.1", cycles: "300"});
    await page.locator("#current .shell", {hasText: `--routing ${routing} `}).waitFor();
    assert.equal(JSON.parse(await lab.download("Save JSON")).latency, shell(await lab.text(".shell")).latency, routing);
  }
});

test("queues fill past the limit, and a run is that of the command line", async () => {
  await lab.ask({...ring, view: "queues"});
  await page.getByText("A full run at load 0.2 is stable").waitFor();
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
  assert.match(await lab.text("#router-used"), /has 1 VC of 4 flits/);
  assert.ok(await page.locator("#current .deadlock path").count() > 0);
  assert.match(await lab.text(".python"), /^loadline\.simulate\("torus:8", .*vcs=1, no_vc_classes=True\)$/);
});

test("it saves the picture and the result, and shows the Python call", async () => {
  await lab.ask({...dragonfly, routing: "ugal", model: "3"});
  assert.equal(await lab.text(".python"),
               'loadline.throughput("dragonfly:p=2,a=4,h=2", traffic="adversarial", routing="ugal", model="3", ' +
               "gap=0.00003, fewest_hops=True)");
  const saved = JSON.parse(await lab.download("Save JSON"));
  assert.deepEqual(Object.keys(saved), Object.keys(shell(await lab.text(".shell"))));
  const circles = await page.evaluate(
    text => new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("svg circle").length,
    await lab.download("Save SVG"));
  assert.equal(circles, 36);
});

test("it fits a phone, and follows dark mode", async () => {
  await page.setViewportSize(phone);
  for (const more of ["show=proof,ladder", "view=queues", "lesson=4"]) {
    await lab.ask({...dragonfly, ...fromFragment(`#${more}`)});
    await lab.settled();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  }
  await page.emulateMedia({colorScheme: "dark"});
  await page.locator('#current circle[fill="#1b1e24"]').first().waitFor();
});

test.after(() => lab.close());
