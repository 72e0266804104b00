// Pointing at the lab's picture, clicking it and zooming it.
import assert from "node:assert/strict";
import {test} from "node:test";

import {desktop, dragonfly, openLab, phone, ring} from "./lab.js";

const lab = await openLab();
const {page, press, asked} = lab;
const canvas = page.locator("#current .canvas");
const slimfly = {topology: "slimfly:q=5", routing: "min"};

/** Runs in the page: the share of each link's visible length on which the pointer selects it. @param {Element} svg */
function sharesHit(svg) {
  const places = Array.from(svg.querySelectorAll(".routers circle"), dot => dot.getBoundingClientRect());
  return Array.from(svg.querySelectorAll(".targets path"), element => {
    const line = /** @type {SVGPathElement} */ (element);
    const points = Array.from({length: 19}, (_, step) => line.getPointAtLength(line.getTotalLength() * (step + 1) / 20))
      .map(({x, y}) => new DOMPoint(x, y).matrixTransform(line.getScreenCTM() ?? undefined))
      .filter(({x, y}) => places.every(({left, top, width}) =>
        Math.hypot(left + width / 2 - x, top + width / 2 - y) > width / 2 + 3));
    return points.filter(({x, y}) => {
      svg.dispatchEvent(new PointerEvent("pointermove", {clientX: x, clientY: y}));
      return line.classList.contains("is-pointed");
    }).length / points.length;
  }).filter(share => !Number.isNaN(share));
}

/** The heights of the letters in the picture, in pixels of the screen. */
const fontSizes = () => canvas.locator("text").evaluateAll(texts => texts.map(
  text => parseFloat(getComputedStyle(text).fontSize) * (text.closest("svg")?.getScreenCTM()?.a ?? 0)));

test("on a Slim Fly, a link is selected along nearly all of its length", async () => {
  await lab.ask(slimfly);
  await lab.settled();
  const shares = await canvas.evaluate(sharesHit);
  const mean = shares.reduce((sum, share) => sum + share) / shares.length;
  assert.ok(shares.length > 150 && mean > 0.9, `${mean} over ${shares.length} links`);
});

test("a failed link's cross restores it, whatever runs under it", async () => {
  for (const seed of [1, 2, 3]) {
    await lab.ask({...slimfly, topology: `slimfly:q=5,fail-links=0.6%,fail-seed=${seed}`});
    await lab.settled();
    const box = await page.locator("#current .failed > g").boundingBox();
    assert.ok(box);
    await page.mouse.click(box.x + box.width / 2 + 3, box.y + box.height / 2 + 3);
    assert.equal(await asked("topology"), "slimfly:q=5");
  }
});

test("the picture stays where it is through clicks, on a desktop and on a phone", async () => {
  for (const size of [desktop, phone]) {
    await page.setViewportSize(size);
    await lab.ask(ring);
    await lab.settled();
    const router = canvas.locator(".routers circle").first();
    const before = await router.boundingBox();
    const clicks = [() => lab.clickLink("fail link 2-3"), () => lab.clickLink("fail link 6-7"),
                    () => lab.clickLink("restore link 2-3"), () => press("router 1"), () => press("router 4")];
    for (const click of clicks) {
      await click();
      await lab.settled();
      assert.deepEqual(await router.boundingBox(), before, String(click));
    }
  }
});

test("labels are at least 10 pixels high, and zooming shows more of them", async () => {
  await page.setViewportSize(phone);
  for (const question of [dragonfly, {...ring, view: "paths"}, {topology: "torus:12x12", routing: "min"}]) {
    await lab.ask(question);
    await lab.settled();
    assert.ok(Math.min(...await fontSizes()) >= 10, question.topology);
  }
  const before = (await fontSizes()).length;
  for (let step = 0; step < 3; ++step) await press("Zoom in");
  assert.ok((await fontSizes()).length >= before + 144 && Math.min(...await fontSizes()) >= 10);
});

test("a drag moves a zoomed picture and fails nothing; a click then keeps the zoom", async () => {
  await page.setViewportSize(desktop);
  await lab.ask({topology: "torus:5x5", routing: "min"});
  await lab.settled();
  const whole = await canvas.getAttribute("viewBox");
  await press("Zoom in");
  const zoomed = await canvas.getAttribute("viewBox");
  await page.getByRole("button", {name: "router 12"}).hover();
  assert.equal(await canvas.locator(".pointed-name").textContent(), "12");
  assert.match(await lab.text(".hint"), /This is router 12/);
  const box = await page.getByRole("button", {name: "router 12"}).boundingBox();
  assert.ok(box);
  await page.mouse.down();
  await page.mouse.move(box.x + 50, box.y + 10, {steps: 3});
  await page.mouse.up();
  const moved = await canvas.getAttribute("viewBox");
  assert.equal(new Set([whole, zoomed, moved]).size, 3);
  assert.equal(await page.locator(".is-picked").count(), 0);
  await lab.clickLink("fail link 12-13");
  await lab.settled();
  assert.equal(await asked("topology"), "torus:5x5,remove-links=12-13");
  assert.equal(await canvas.getAttribute("viewBox"), moved);
  await press("Fit the picture");
  assert.equal(await canvas.getAttribute("viewBox"), whole);
});

test.after(() => lab.close());
