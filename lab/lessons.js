// Turns docs/tutorial.md into the page's lessons, and each of its commands into a link that asks the same.
import {readFileSync} from "node:fs";
import {dirname, join} from "node:path";

import {Marked} from "marked";

import {toFragment} from "./page/fragment.js";

/** @import {Lesson, Question, Tutorial} from "./page/types.js" */

/** The view that suits each command that the lab can follow. @type {Record<string, string | undefined>} */
const viewOf = {throughput: "loads", explain: "loads", picture: "loads", table: "loads", simulate: "queues",
                latency: "queues", check: "queues"};
/** What only says where output goes, or needs CLP. */
const droppedOptions = ["out", "svg", "report", "csv", "json", "simulate", "gap", "solver"];

/** @param {string} text */
const escaped = text => text.replace(/[&<>"]/g, letter => `&#${letter.charCodeAt(0)};`);

/** A comma before `key=value` stays inside its spec. @param {string} list */
const specsIn = list => list.split(/,(?![^,:]*=)/);

/** One for each entry of a `table`, and otherwise at most one. @param {string} line @returns {[string, Question][]} */
export function questionsOf(line) {
  const [, command, topology, ...words] = line.replace(/['"]/g, "").trim().split(/\s+/);
  const view = viewOf[command];
  if (!view) return [];
  /** @type {Question} */
  const question = {topology};
  words.forEach((word, at) => {
    const isSwitch = words[at + 1]?.startsWith("--") ?? true;
    if (!word.startsWith("--") || droppedOptions.includes(word.slice(2))) return;
    question[word.slice(2)] = isSwitch ? "true" : words[at + 1];
  });
  if (command === "picture") delete question.show;
  if (!Number(question.load)) delete question.load;
  question.view = question.flow ? "paths" : question.show === "proof" ? "prices" : view;
  if (command !== "table") return [["Try it", question]];
  const patterns = specsIn(question.traffic ?? "uniform");
  return patterns.flatMap(traffic => specsIn(question.routing ?? "ugal").map(routing =>
    /** @type {[string, Question]} */ ([`${patterns.length > 1 ? `${traffic}, ` : "Try "}${routing}`,
                                        {...question, traffic, routing}])));
}

/** @param {string} folder Of its images. @param {string} lesson @param {string[]} fragments Gathers its links. */
function renderer(folder, lesson, fragments = []) {
  /** @param {string} line */
  const command = line => {
    const links = questionsOf(line).map(([label, question]) => {
      fragments.push(toFragment({...question, lesson}));
      return `<a class="try" href="${escaped(fragments.at(-1) ?? "")}">${escaped(label)}</a>`;
    });
    const pieces = line.split(/ (?=--)/).map(piece => `<span>${escaped(piece)}</span>`);
    return `<div class="command"><code>${pieces.join(" ")}</code>${links.join("")}</div>`;
  };
  const marked = new Marked({
    renderer: {
      code: ({text, lang}) => (lang === "sh" ? text.split("\n").map(command).join("") : `<pre>${escaped(text)}</pre>`),
      // The rest of the manual is not in the page.
      link: ({text}) => escaped(text),
      image: ({href, text}) =>
        `<img alt="${escaped(text)}" src="data:image/svg+xml;base64,${readFileSync(join(folder, href), "base64")}">`,
    },
  });
  return (/** @type {string} */ markdown) => marked.parse(markdown, {async: false});
}

/** Throws if a lesson lacks its exercise, its answer or a command. @param {string} path @returns {Tutorial} */
export function readTutorial(path) {
  const [opening, ...sections] = readFileSync(path, "utf8").split(/^## \d+\. /m);
  const lessons = sections.map((section, at) => {
    const parts = /^(.*?)\n(.*?)(\*\*Exercise\.\*\*.*?)<details><summary>.*?<\/summary>(.*?)<\/details>/s.exec(section);
    if (!parts) throw new Error(`${path}: lesson ${at + 1} needs "**Exercise.**", and then its answer in <details>`);
    /** @type {string[]} */
    const fragments = [];
    const render = renderer(dirname(path), String(at + 1), fragments);
    const body = render(parts[2]);
    if (fragments.length === 0) throw new Error(`${path}: lesson ${at + 1} needs a command before its exercise`);
    /** @type {Lesson} */
    const lesson = {title: parts[1], start: fragments[0], body, exercise: render(parts[3]), answer: render(parts[4])};
    return lesson;
  });
  return {introduction: renderer(dirname(path), "")(opening.replace(/^# .*/, "")), lessons};
}
