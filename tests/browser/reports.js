// Usage: node reports.js FOLDER [--pictures] [NAME...]
// Makes each kind of report, or those named, with the `loadline` on the PATH, and tries it in one Chromium.
import assert from "node:assert/strict";
import {spawnSync} from "node:child_process";
import {copyFileSync, readFileSync, writeFileSync} from "node:fs";
import {resolve} from "node:path";
import {parseArgs} from "node:util";

import {addressOf, findProgram, launch, missing, watch} from "./chromium.js";
import {inspect} from "./inspect.js";

/** @typedef {import("playwright-core").Page} Page */

const {values, positionals: [folder, ...named]} =
    parseArgs({options: {pictures: {type: "boolean"}}, allowPositionals: true});

const commands = {
  compare: "compare torus:4x4 hyperx:4x4 dragonfly:p=1,a=4,h=1,g=4 --routing min,ugal --seeds 2",
  design: "design --terminals 24 --radix 8 --seeds 2",
  explain: "explain dragonfly:p=2,a=4,h=2 --traffic adversarial",
  lp: "explain torus:5 --traffic tornado --model 3 --show lp",
  paths: "paths torus:5 --routing static",
  rates: "rates torus:4x4 --traffic permutation --seeds 2",
  table: "table torus:4x4",
  picture: "picture torus:4x4 --traffic transpose",
  groups: "picture dragonfly:p=2,a=4,h=2,remove-links=0-4 --traffic adversarial --routing valiant",
  bare: "simulate torus:6 --traffic tornado --routing min,ugal --bare --cycles 500",
  run: "simulate torus:4x4 --load 0.3 --cycles 500 --details",
  loads: "simulate torus:6 --traffic tornado --routing min,ugal --load 0.1:0.9:0.1 --cycles 500",
  check: "check torus:6 --traffic tornado --routing min",
  latency: "latency torus:4x4 --routing min --simulate --cycles 500",
  time: "collective time torus:4x4 --op allreduce --bytes 1024,65536,4194304",
  routes: "improve routes fattree:k=4,n=2,remove-links=0-4 --effort 0.1",
  oblivious: "improve worst-case torus:4x4 --stretch 1,1.1,1.2,1.4",
  placement: "improve placement torus:4x4,p=2 --traffic stencil:5x5 --routing min --effort 0.1",
  failures: "failures torus:4x4 --routing min --top 4",
  links: "improve links torus:8 --traffic tornado --routing min --target 0.5",
  plan: "collective plan torus:4x4 --placement random",
  select: "collective select model.json --op bcast --ranks 4 --bytes 64,1024,16384,262144,1073741824",
};

const studies = {
  // Two of the networks have no square number of terminals, so `transpose` fails on them.
  sweep: `title = "<b>Rings"\ntopology = "torus:{9,6,22,4}"\ntraffic = ["permutation", "transpose"]
          routing = ["min", "ugal"]\nseed = "1..4"
          [[figure]]\nx = "terminals"\nseries = "routing"\nrows = {traffic = "permutation"}\nsize = [8.5, 7]
          labels = {min = "Minimal", ugal = "UGAL"}\nbare = true`,
  curves: `topology = "torus:6"\ntraffic = "tornado"\nrouting = ["min", "min-adaptive", "ugal"]\nmodel = "draw"
           load = "0.1..0.9..0.2"\nrun = ["both", "latency"]\ncycles = 500\nvcs = 6\npacket-flits = 1\ngap = 0.01`,
};

/** Returns its JSON. @param {string} line */
function loadline(line) {
  const ran = spawnSync("loadline", [...line.split(" "), "--json", "--threads", "1"], {encoding: "utf8"});
  assert(ran.status === 0 || ran.status === 4, `loadline ${line}: ${ran.error ?? ran.stderr}`);
  return JSON.parse(ran.stdout);
}

/** Makes a page, and says how many rows its command gave for each table. @param {string} name */
function make(name) {
  const study = Object.entries(studies).find(([key]) => key === name);
  if (study) {
    writeFileSync(`${name}.toml`, study[1]);
    const {cases} = loadline(`study ${name}.toml --out ${name}`);
    copyFileSync(`${name}/report.html`, `${name}.html`);
    return {rows: cases};
  }
  const command = commands[/** @type {keyof commands} */ (name)];
  const result = loadline(`${command} ${command.startsWith("picture") ? "--out" : "--report"} ${name}.html`);
  return Object.fromEntries(Object.entries(result).map(([key, rows]) => [key, rows?.length]));
}

/** @param {Page} page @param {Record<string, number>} counts */
async function lostRows(page, counts) {
  const tables = await page.locator("section").evaluateAll(sections => sections.map(section => ({
    key: section.dataset.name ?? "",
    rows: section.querySelectorAll("tbody tr").length,
  })));
  return tables.filter(({key, rows}) => key in counts && rows !== counts[key])
      .map(({key, rows}) => `${key} has ${rows} rows of ${counts[key]}`);
}

/** Sorts, filters, goes away and back, and saves, on the page of `sweep`. @param {Page} page */
async function useTable(page) {
  assert.equal(await page.title(), "<b>Rings");
  const cases = page.locator("section[data-name=rows]");
  const at = (await cases.locator("th").allTextContents()).indexOf("terminals") + 1;
  const sizes = async () => [...new Set(await cases.locator(`tbody tr:visible td:nth-child(${at})`).allTextContents())];
  /** @param {import("playwright-core").Locator} button */
  const saved = async button => {
    const [download] = await Promise.all([page.waitForEvent("download"), button.first().click()]);
    return readFileSync(await download.path(), "utf8");
  };
  assert.deepEqual(await sizes(), ["9", "6", "22", "4"]);
  for (const order of [["4", "6", "9", "22"], ["22", "9", "6", "4"]]) {
    await cases.getByRole("button", {name: "terminals"}).click();
    assert.deepEqual(await sizes(), order);
  }
  await cases.getByLabel("Filter rows").fill("permut");
  await cases.getByLabel("Filter terminals").fill("> 6");
  await cases.getByLabel("Filter routing").fill("=min");
  for (const goesAway of [false, true]) {
    if (goesAway) await page.goto("about:blank").then(() => page.goBack());
    assert.equal(await cases.getByLabel("Filter terminals").inputValue(), "> 6");
    assert.equal(await cases.locator("output").textContent(), "8 of 64 rows");
    assert.deepEqual(await sizes(), ["22", "9"]);
  }
  const [header, ...lines] = readFileSync("sweep/results.csv", "utf8").split(/(?<=\n)/);
  const kept = ["22", "9"].flatMap(size => lines.filter(line => line.startsWith(`torus:${size},permutation,min,`)));
  assert.equal(await saved(cases.getByText("Save as CSV")), header + kept.join(""));
  const stem = `sweep/plots/${await page.locator("figure").first().getAttribute("data-name")}`;
  assert.equal(await saved(page.getByText("Save data as CSV")), readFileSync(`${stem}.csv`, "utf8"));
  assert.match(await saved(page.getByText("Save as SVG")), /^<svg [^>]*width="8.5cm" height="7cm"/);
}

/** What a table's column holds after a filter in the box above it. @param {Page} page @param {string[]} words */
async function filtered(page, [table, filter, heading]) {
  const section = page.locator(`section[data-name=${table}]`);
  await section.getByLabel("Filter rows").fill(filter);
  const at = (await section.locator("th").allTextContents()).indexOf(heading) + 1;
  return section.locator(`tbody tr:visible td:nth-child(${at})`).allTextContents();
}

/** Runs in the page. Each number on a front is nearest to its own point, or has a line to it. @param {Element} svg */
function strayLabels(svg) {
  const boxOf = (/** @type {Element} */ element) => element.getBoundingClientRect();
  const marks = Array.from(svg.querySelectorAll("path[transform]:has(title)"));
  const texts = Array.from(svg.querySelectorAll("text"));
  const leaders = Array.from(svg.querySelectorAll("line[stroke-width='0.6']"), boxOf);
  /** @param {DOMRect} one @param {DOMRect} other */
  const apart = (one, other) => Math.hypot(Math.max(0, one.left - other.right, other.left - one.right),
                                           Math.max(0, one.top - other.bottom, other.top - one.bottom));
  return Array.from(svg.querySelectorAll("text[font-size='10.5']")).filter(tag => {
    const number = tag.textContent ?? "";
    const key = texts.findLastIndex(text => text.textContent === number && !text.hasAttribute("font-size"));
    const name = /^\d+$/.test(number) ? texts[key + 1].textContent : number;
    const own = marks.find(mark => mark.textContent?.includes(`${name} (`));
    if (!own) return number[0] !== "×";
    const distance = (/** @type {Element} */ mark) => apart(boxOf(tag), boxOf(mark));
    const isLed = leaders.some(line => apart(line, boxOf(tag)) < 4 && apart(line, boxOf(own)) === 0);
    return own.closest("[opacity]") || !(isLed || marks.every(mark => distance(mark) >= distance(own) - 3));
  }).map(tag => tag.textContent);
}

/** @type {Record<string, ((page: Page) => Promise<void>) | undefined>} */
const ownChecks = {
  async sweep(page) {
    const inRange = (await filtered(page, ["rows", ">0.2 <0.5", "throughput"])).map(Number);
    assert(inRange.length > 0 && inRange.every(value => value > 0.2 && value < 0.5), String(inRange));
    assert.match(await page.locator("[data-name=rows] output").innerText(), /by throughput$/);
    const colours = await page.locator("path[stroke]:has(title)").evaluateAll(lines => lines
      .filter(line => /^min(imal)?$/i.test(line.textContent ?? ""))
      .map(line => [line.textContent, line.getAttribute("stroke")]));
    assert.equal(new Set(colours.map(([name]) => name)).size, 2);
    assert.equal(new Set(colours.map(([, colour]) => colour)).size, 1, "min has one colour, under either name");
    await page.locator("[data-name=rows]").getByLabel("Filter rows").fill("");
    await useTable(page);
  },
  async time(page) {
    assert.deepEqual(await filtered(page, ["best", ">=64 KiB", "bytes"]), ["64 KiB", "4 MiB"]);
    assert.deepEqual(await filtered(page, ["best", ">1k <1M", "bytes"]), ["64 KiB"]);
  },
  async design(page) {
    for (const svg of await page.locator(".chart svg:visible").all()) {
      assert.deepEqual(await svg.evaluate(strayLabels), []);
    }
  },
  async loads(page) {
    const rises = await page.locator("line[stroke-dasharray='1 3']").evaluateAll(
      lines => lines.map(line => line.getAttribute("x1") === line.getAttribute("x2")));
    assert(rises.length > 0 && rises.every(Boolean), "a curve rises straight up where it saturates");
  },
  async bare(page) {
    const svg = page.locator("figure svg").first();
    assert.equal(await svg.getAttribute("width"), "8.5cm");
    assert.doesNotMatch((await svg.locator("text").allTextContents()).join(), /against|torus|From/);
    assert.match(await page.locator("figcaption p").first().innerText(), /against.*torus:6.*From/s);
  },
  lp: async page => assert.match(await page.locator("pre").innerText(), /Maximize.*Subject To/s),
  select: async page => assert.match(await page.locator(".finding").innerText(), /extrapolated/),
};

/** The inspection must find each fault of a page that has them all. @param {Page} page @param {string[]} errors */
async function inspectBrokenPage(page, errors) {
  writeFileSync("broken.html", `<body style="background:#fff"><img src="lost.png"><script>oops()</script>
    <p style="width:2000px">wide</p>
    <figure class="chart"><svg width="99" height="50"><rect fill="#fff"/><text y="20">one</text>
    <text y="24">two</text><text x="95" y="40" font-size="5" fill="#eee">three</text></svg></figure>
    <div class="rows" style="height:2em;overflow:auto">
    <table>${"<tr><td>cell".repeat(99)}<tr hidden><td>x</table></div>`);
  await page.goto(addressOf(resolve("broken.html")));
  const found = [...await inspect(page, "broken", false), ...errors.splice(0)].join("\n");
  for (const fault of ["oops", "lost.png", "sideways", "overlaps", "cut off", "too small", "too faint", "hidden",
                       "not the mode's", "missing: cell", "no cue"]) {
    assert(found.includes(fault), `the inspection missed "${fault}"`);
  }
}

if (!findProgram("loadline")) missing("the built loadline on the PATH");
if (!findProgram("pdftotext")) missing("pdftotext, from Poppler");
const timings = resolve("docs/examples/timings.csv");
process.chdir(folder);
const browser = await launch();
try {
  const page = await browser.newPage();
  const errors = watch(page);
  copyFileSync(timings, "timings.csv");
  loadline("collective fit timings.csv --out model.json");
  const names = named.length > 0 ? named : Object.keys({...commands, ...studies});
  for (const name of names) {
    const counts = make(name);
    await page.goto(addressOf(resolve(`${name}.html`)));
    const faults = [...await lostRows(page, counts), ...await inspect(page, name, values.pictures ?? false)];
    if (await page.locator("figure").count() === 0) faults.push("it has no figure");
    const opening = await page.locator("h1 + .finding p").first().textContent() ?? "";
    if (!/^[A-Z\d].* .*\d.*\.$/.test(opening)) faults.push(`it opens with no answer: ${opening}`);
    if (values.pictures) console.log(`${name}: ${opening}`);
    await page.setViewportSize({width: 1280, height: 844});
    await ownChecks[name]?.(page);
    for (const fault of [...faults, ...errors.splice(0)]) {
      console.log(`${name}: ${fault}`);
      process.exitCode = 1;
    }
  }
  await inspectBrokenPage(page, errors);
  console.log(`${names.length} reports were opened.`);
} finally {
  await browser.close();
}
