// The main path of the lab, and of one report, in Firefox.
import assert from "node:assert/strict";
import {writeFileSync} from "node:fs";
import {join} from "node:path";
import {test} from "node:test";

import {addressOf} from "./chromium.js";
import {hasFirefox, openFirefox} from "./firefox.js";
import {labPath, native, scratch} from "./lab.js";

const enter = "\uE007";

test("Firefox", {skip: !hasFirefox && "scripts/lab test installs it"}, async context => {
  const firefox = await openFirefox();
  context.after(() => firefox.close());

  await context.test("the lab solves, fails a link, follows a flow and simulates", async () => {
    await firefox.open(addressOf(labPath));
    await firefox.expect("#current .throughput", /^0\.5625$/);
    await firefox.open(`${addressOf(labPath)}#topology=torus:8&traffic=tornado&routing=min`);
    await firefox.expect("#current .throughput", /^0\.3333$/);
    await firefox.clickAt("[aria-label='fail link 0-1']");
    await firefox.expect("#current[aria-busy=false] .subject", /remove-links=0-1/);
    await firefox.click("#restore");
    await firefox.expect("#current[aria-busy=false] .subject", /^torus:8 under/);
    for (const router of [0, 3]) await firefox.clickAt(`[aria-label='router ${router}']`);
    await firefox.expect("#current .explanation", /from router 0 to router 3, 100% takes a minimal path/);
    await firefox.click("label:has(#view-queues)");
    await firefox.expect("#finding", /Done\. It saturates between 0\.3\d* and 0\.3/);
  });

  await context.test("a lesson keeps a prediction over a reload", async () => {
    await firefox.click("#show-lessons");
    await firefox.click("#lessons li a");
    await firefox.type(".exercise input", `a fifth${enter}`);
    await firefox.click(".revealed .try");
    await firefox.reload();
    await firefox.expect("#current .throughput", /^0\.2$/);
    await firefox.expect(".revealed", /You predicted: a fifth/);
  });

  await context.test("a report opens with its answer, and its table sorts and filters", async () => {
    writeFileSync(join(scratch, "rings.toml"), 'topology = "torus:{8,12,6}"\ntraffic = "tornado"\nrouting = "min"');
    native("study rings.toml --out rings");
    await firefox.open(addressOf(join(scratch, "rings/report.html")));
    await firefox.expect(".finding", /from 0\.2 .* to 0\.5 /);
    const throughputs = () => firefox.texts("[data-name=ranking] tbody tr:not([hidden]) td:first-child");
    await firefox.click("[data-name=ranking] th");
    assert.deepEqual(await throughputs(), ["0.2", "0.33333", "0.5"]);
    await firefox.type("[data-name=ranking] input", ">0.2 <0.5");
    assert.deepEqual(await throughputs(), ["0.33333"]);
  });
});
