// The lessons say what their buttons show, and keep the reader's place.
import assert from "node:assert/strict";
import {test} from "node:test";

import {readTutorial} from "../../lab/lessons.js";
import {fromFragment} from "../../lab/page/fragment.js";
import {desktop, openLab, phone} from "./lab.js";

const lab = await openLab();
const {page, press} = lab;
const {lessons} = readTutorial("docs/tutorial.md");

/** Runs in the page: the bold results from a block of commands up to the next. @param {Element} block */
function claimsAfter(block) {
  const claims = [];
  for (let next = block.nextElementSibling; next && !next.matches(".commands"); next = next.nextElementSibling) {
    for (const bold of next.querySelectorAll("strong")) {
      claims.push({text: bold.textContent ?? "", isRough: /about\s$/.test(bold.previousSibling?.textContent ?? "")});
    }
  }
  return claims;
}

/**
 * A figure holds to its last digit, or after "about" to 5%.
 * @param {{text: string, isRough: boolean}} claim @param {string} shown
 */
function isIn({text, isRough}, shown) {
  if (Number.isNaN(Number(text))) return shown.includes(text);
  const slack = isRough ? 0.05 * Number(text) : 0.501 * 0.1 ** Math.max(text.split(".")[1]?.length ?? 3, 2);
  return (shown.match(/\d[\d.]*\d|\d/g) ?? []).some(figure => Math.abs(Number(figure) - Number(text)) <= slack);
}

/** The result that a button brings up. @param {import("playwright-core").Locator} button */
async function shownBy(button) {
  await button.click();
  const {view, load, show} = fromFragment(await button.getAttribute("href") ?? "");
  await lab.settled();
  assert.deepEqual(await page.locator("#current .error:visible:not(#run-fault)").allTextContents(), []);
  if (view === "paths") return undefined;
  if (view !== "queues") return lab.text(/proof|upgrades/.test(show) ? ".explanation" : ".throughput");
  const start = `A full run at load ${load} `;
  return (await page.locator("#measured", {hasText: start}).innerText()).replace(start, "");
}

for (const [at, {title, start}] of lessons.entries()) {
  test(`lesson ${at + 1}, ${title}: a prediction comes first, and each figure is what a button shows`, async () => {
    await lab.ask(fromFragment(start));
    await press("Show the answer");
    assert.equal(await page.locator(".revealed").count(), 0);
    await page.getByLabel("Your prediction").fill("<b>half");
    await press("Show the answer");
    assert.match(await page.locator(".revealed").innerText(), /You predicted: <b>half\s+\S/);
    for (const block of await page.locator("#lessons .commands").all()) {
      /** @type {string[]} */
      const results = [];
      for (const button of await block.locator("a.try").all()) {
        const result = await shownBy(button);
        if (result !== undefined) results.push(result);
      }
      const claims = await block.evaluate(claimsAfter);
      // One button stands for all the figures; several have one each, in their order.
      assert.ok(results.length === 1 ? claims.length > 0 : claims.length === results.length, await block.innerText());
      for (const [place, claim] of claims.entries()) {
        const result = results[results.length === 1 ? 0 : place];
        assert.ok(isIn(claim, result), `the text says ${claim.text}, and the button shows ${result}`);
      }
    }
  });
}

test("the first lesson defines its terms, and the glossary opens at each", async () => {
  await lab.ask(fromFragment(lessons[0].start));
  for (const term of ["flit", "cycle", "router", "terminal", "hop", "flow", "ejection"]) {
    await page.locator("#lessons em .term", {hasText: term}).click();
    assert.match(await page.locator("#glossary .is-sought").innerText(), new RegExp(term, "i"));
    await press("Close");
  }
});

test("a reload keeps the reader's place and predictions", async () => {
  for (const size of [desktop, phone]) {
    await page.setViewportSize(size);
    await lab.ask(fromFragment(lessons[1].start));
    await lab.settled();
    const prediction = page.getByText("You predicted: <b>half");
    await prediction.evaluate(element => {
      element.scrollIntoView({block: "center"});
      return new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    });
    const before = await prediction.boundingBox();
    await page.reload();
    await lab.settled();
    assert.ok(Math.abs(Number((await prediction.boundingBox())?.y) - Number(before?.y)) < 60);
  }
});

test("on a phone, trying a command leads back to it, and no text is cut off", async () => {
  await page.setViewportSize(phone);
  for (const {start} of lessons) {
    await lab.ask(fromFragment(start));
    const cutOff = await page.locator("#lab :is(p, pre, code, h2, h3, .hint):visible").evaluateAll(all => all
      .filter(one => one.clientWidth > 0)
      .filter(one => one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 4)
      .map(one => one.textContent));
    assert.deepEqual(cutOff, []);
  }
  const button = page.locator("a.try").nth(1);
  await button.scrollIntoViewIfNeeded();
  const before = await button.boundingBox();
  await button.click();
  await lab.settled();
  assert.ok(Number((await page.locator("#current .throughput").boundingBox())?.y) < phone.height / 2);
  await press("Back to the lesson");
  assert.deepEqual(await button.boundingBox(), before);
});

test("a student improves a placement, by hand or by the search", async () => {
  await page.setViewportSize(desktop);
  await lab.ask({topology: "torus:7", traffic: "shift:by=2", routing: "min", placement: "linear"});
  assert.equal(await lab.text(".throughput"), "0.5");
  await page.locator("#placement-list").fill("0 4 1 5 2 6 6");
  await press("Use this list");
  assert.match(await lab.text(".refusal"), /give each rank its own/);
  await page.locator("#placement-list").fill("0, 4, 1, 5, 2, 6, 3");
  await press("Use this list");
  assert.equal(await lab.text(".throughput"), "1");
  await lab.ask({topology: "torus:8", traffic: "shift:by=3", routing: "min", placement: "linear"});
  await press("Search for a better one");
  await page.locator("#placement-news", {hasText: /0\.3333.* 1\.$/}).waitFor();
  assert.equal(await lab.text(".throughput"), "1");
});

test.after(() => lab.close());
