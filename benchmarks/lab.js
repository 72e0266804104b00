// For lab.py. Opens build/lab.html afresh several times, and prints each time's seconds as JSON.
import {addressOf, launch} from "../tests/browser/chromium.js";

const [path, fragment, repeats] = process.argv.slice(2);
const times = [];
for (let repeat = 0; repeat < Number(repeats); ++repeat) {
  const browser = await launch();
  const page = await browser.newPage({offline: true});
  await page.goto(addressOf(path) + fragment);
  await page.locator("#current[aria-busy=false] .upper[data-value]").waitFor({timeout: 600_000});
  times.push(await page.evaluate(() => {
    const [network, throughput, explain] =
      ["network", "throughput", "explain"].map(call => performance.getEntriesByName(call)[0]);
    const end = (/** @type {PerformanceEntry} */ entry) => (entry.startTime + entry.duration) / 1000;
    return {solve: end(throughput) - network.startTime / 1000, first: end(throughput), explained: end(explain)};
  }));
  await browser.close();
}
console.log(JSON.stringify(times));
