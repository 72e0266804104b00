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
  paths: "paths torus:5 --routing static",
  rates: "rates torus:4x4 --traffic permutation --seeds 2",
  table: "table torus:4x4",
  picture: "picture torus:4x4 --traffic transpose",
  run: "simulate torus:4x4 --load 0.3 --cycles 500 --details",
  loads: "simulate torus:6 --traffic tornado --routing min,ugal --load 0.1:0.9:0.1 --cycles 500",
  check: "check torus:6 --traffic tornado --routing min",
  latency: "latency torus:4x4 --routing min --simulate --cycles 500",
  time: "collective time torus:4x4 --op allreduce --bytes 1024,65536,4194304",
  plan: "collective plan torus:4x4 --placement random",
  select: "collective select model.json --op bcast --ranks 4 --bytes 64,1024,16384,262144",
};

const studies = {
  // Two of the networks have no square number of terminals, so `transpose` fails on them.
  sweep: `title = "<b>Rings"\ntopology = "torus:{9,6,22,4}"\ntraffic = ["permutation", "transpose"]
          routing = ["min", "ugal"]\nseed = "1..4"
          [[figure]]\nx = "terminals"\nseries = "routing"\nrows = {traffic = "permutation"}\nsize = [8.5, 7]`,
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
  const result = loadline(`${command} ${name === "picture" ? "--out" : "--report"} ${name}.html`);
  return Object.fromEntries(Object.entries(result).map(([key, rows]) => [key, rows?.length]));
}

/** @param {Page} page @param {Record<string, number>} counts */
async function lostRows(page, counts) {
  const tables = await page.locator("section").evaluateAll(sections => sections.map(section => ({
    key: section.dataset.name ?? "",
    rows: section.querySelectorAll("tbody tr").length,
    isHead: /\(\d+ of \d+\)$/.test(section.querySelector("h2")?.textContent ?? ""),
  })));
  return tables.filter(({key, rows, isHead}) => !isHead && key in counts && rows !== counts[key])
      .map(({key, rows}) => `${key} has ${rows} rows of ${counts[key]}`);
}

/** Sorts, filters, goes away and back, and saves, on the page of `sweep`. @param {Page} page */
async function useTable(page) {
  await page.setViewportSize({width: 1280, height: 844});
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

/** The inspection must find each fault of a page that has them all. @param {Page} page @param {string[]} errors */
async function inspectBrokenPage(page, errors) {
  writeFileSync("broken.html", `<body style="background:#fff"><img src="lost.png"><script>oops()</script>
    <p style="width:2000px">wide</p>
    <figure class="chart"><svg width="99" height="50"><rect fill="#fff"/><text y="20">one</text>
    <text y="24">two</text><text x="95" y="40" font-size="5" fill="#eee">three</text></svg></figure>
    <div style="height:2em;overflow:auto"><table>${"<tr><td>cell".repeat(99)}<tr hidden><td>x</table></div>`);
  await page.goto(addressOf(resolve("broken.html")));
  const found = [...await inspect(page, "broken", false), ...errors.splice(0)].join("\n");
  for (const fault of ["oops", "lost.png", "sideways", "overlaps", "cut off", "too small", "too faint", "hidden",
                       "not the mode's", "missing: cell"]) {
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
    if (name === "sweep") await useTable(page);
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
