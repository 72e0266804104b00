// Finds what would make a page hard to read, on screens and on paper.
import {execFileSync} from "node:child_process";

/** @typedef {import("playwright-core").Page} Page */

/** Runs in the page. @returns {string[]} */
function layoutFaults() {
  const faults = [];
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const row of document.querySelectorAll("tbody tr")) {
    if (row.getBoundingClientRect().height === 0) faults.push(`a row is hidden: ${row.textContent}`);
  }
  for (const box of document.querySelectorAll(".rows")) {
    const cue = box.parentElement?.querySelector(".cue")?.textContent ?? "";
    if (box.scrollWidth > box.clientWidth + 4 && !cue.includes("sideways")) faults.push("hidden columns, no cue");
    if (box.scrollHeight > box.clientHeight + 4 && !cue.includes("rows")) faults.push("hidden rows, no cue");
  }
  /** @param {string} colour */
  const lightness = colour => (colour.match(/[\d.]+/g) ?? []).slice(0, 3).reduce((sum, part) => sum + +part / 765, 0);
  const {color, backgroundColor} = getComputedStyle(document.body);
  const isDark = matchMedia("screen and (prefers-color-scheme: dark)").matches;
  if (isDark !== lightness(color) > lightness(backgroundColor) + 0.5) faults.push("the colours are not the mode's");

  for (const figure of document.querySelectorAll("figure")) {
    const shown = Array.from(figure.querySelectorAll("svg")).filter(svg => svg.getBoundingClientRect().width > 0);
    if (shown.length !== 1) faults.push(`${figure.dataset.name} shows ${shown.length} times`);
    for (const svg of shown) {
      const frame = svg.getBoundingClientRect();
      const ground = lightness(getComputedStyle(svg.children[0]).fill);
      // A text with a stroke is the halo of the next.
      const labels = Array.from(svg.querySelectorAll("text:not([stroke])"), text => {
        const box = text.getBoundingClientRect();
        const size = Math.min(box.height, box.width < box.height && text.hasAttribute("transform") ? box.width : 1e9);
        return {box, size, name: `"${text.textContent}"`, ink: lightness(getComputedStyle(text).fill)};
      });
      for (const [at, {box, size, name, ink}] of labels.entries()) {
        const fault = (/** @type {string} */ what) => faults.push(`${figure.dataset.name}: ${name} ${what}`);
        const beyond = [frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom];
        if (Math.max(...beyond) > 1) fault("is cut off");
        if (figure.className === "chart" && Math.abs(ink - ground) < 0.4) fault("is too faint");
        // On a wide screen, a large network's routers may have small numbers in them.
        if (size < (figure.className === "chart" || width < 700 ? 9.5 : 6.5)) fault("is too small");
        for (const other of labels.slice(0, at)) {
          const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
          const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
          // A text's box reaches a little beyond its letters.
          if (Math.min(across, down) > 0.2 * size) fault(`overlaps ${other.name}`);
        }
      }
    }
  }
  return faults;
}

/** Every heading and row must be among the PDF's text, with all its cells. @param {Page} page @param {string} file */
async function printFaults(page, file) {
  await page.pdf({path: file, format: "A4", preferCSSPageSize: true});
  const bare = (/** @type {string} */ text) => text.normalize("NFKC").replace(/\s/g, "");
  const sheets = execFileSync("pdftotext", ["-raw", file, "-"], {encoding: "utf8"}).split("\f").map(bare);
  const tables = await page.locator("table").evaluateAll(all => all.map(
    table => Array.from(table.querySelectorAll("tr:not(.filters)"), row => row.textContent ?? "")));
  // A short row could be part of any other text.
  const headless = tables.flatMap(([heading, ...body]) => sheets.flatMap((sheet, at) => {
    const hasRows = body.map(bare).some(row => row.length > 24 && sheet.includes(row));
    return hasRows && !sheet.includes(bare(heading)) ? [`printed: sheet ${at + 1} lacks the heading ${heading}`] : [];
  }));
  let rest = sheets.join("");
  return headless.concat(tables.flat().filter(row => {
    const before = rest.length;
    rest = rest.replace(bare(row), "");
    return rest.length === before;
  }).map(row => `printed: a row is missing: ${row}`));
}

/**
 * Looks at the open page wide and narrow, light and dark, and printed to `stem`.pdf.
 * @param {Page} page @param {string} stem @param {boolean} takesPictures Saves a PNG of each.
 */
export async function inspect(page, stem, takesPictures) {
  const faults = [];
  for (const width of [1280, 390]) {
    await page.setViewportSize({width, height: 844});
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({colorScheme});
      await page.evaluate(() => new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn))));
      faults.push(...(await page.evaluate(layoutFaults)).map(fault => `${width} ${colorScheme}: ${fault}`));
      if (takesPictures) await page.screenshot({path: `${stem}-${width}-${colorScheme}.png`, fullPage: true});
    }
  }
  return [...faults, ...await printFaults(page, `${stem}.pdf`)];
}
