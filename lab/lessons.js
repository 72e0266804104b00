// Turns docs/tutorial.md into the page's lessons, and each of its commands into a link that asks the same.
import {readFileSync} from "node:fs";
import {dirname, join} from "node:path";

import {Marked} from "marked";

import {toFragment} from "./page/fragment.js";

/** @import {Lesson, Question, Tutorial} from "./page/types.js" */

/** The view that suits each command that the lab can follow. @type {Record<string, string | undefined>} */
const viewOf = {throughput: "loads", explain: "loads", picture: "loads", simulate: "queues"};
/** What only says where output goes, and in which style. */
const outputs = ["out", "svg", "report", "csv", "json", "bare"];

/** @param {string} text */
const escaped = text => text.replace(/[&<>"]/g, letter => `&#${letter.charCodeAt(0)};`);

/** What the lab must be asked to show what the command prints. @param {string} line @returns {Question | undefined} */
export function questionOf(line) {
  const [program, command, topology, ...words] = line.replace(/['"]/g, "").trim().split(/\s+/);
  const view = viewOf[command];
  if (program !== "loadline" || !view) return undefined;
  /** @type {Question} */
  const question = {topology};
  words.forEach((word, at) => {
    const isSwitch = words[at + 1]?.startsWith("--") ?? true;
    if (!word.startsWith("--") || outputs.includes(word.slice(2))) return;
    question[word.slice(2)] = isSwitch ? "true" : words[at + 1];
  });
  if (command === "picture") delete question.show;
  return {...question, view: question.flow ? "paths" : question.show === "proof" ? "prices" : view};
}

/** @param {string} folder Of its images. @param {string} lesson @param {string[]} fragments Gathers its links. */
function renderer(folder, lesson, fragments = []) {
  /** What the lesson's printf lines have written so far. @type {Question} */
  const files = {};
  /** @param {string} line */
  const command = line => {
    const [, content, name] = /^printf '(.*)' > (\S+)$/.exec(line) ?? [];
    if (name) files[`file.${name}`] = content.replaceAll("\\n", "\n");
    const question = questionOf(line);
    // These only make the tutorial's images, and the lab draws its own.
    if (line.startsWith("loadline picture") && !question?.flow) return "";
    if (question) fragments.push(toFragment({...question, ...files, lesson}));
    const link = question ? `<a class="try" href="${escaped(fragments.at(-1) ?? "")}">Try it</a>` : "";
    const pieces = line.split(/ (?=--)/).map(piece => `<span>${escaped(piece)}</span>`);
    return `<div class="command"><code>${pieces.join(" ")}</code>${link}</div>`;
  };
  const marked = new Marked({
    renderer: {
      code: ({text, lang}) => (lang === "sh" ? `<div class="commands">${text.split("\n").map(command).join("")}</div>`
                                             : `<pre>${escaped(text)}</pre>`),
      // Of the rest of the manual, only the glossary is in the page.
      link({href, tokens}) {
        const text = this.parser.parseInline(tokens);
        return href.startsWith("glossary.md") ? `<a class="term" href="#">${text}</a>` : text;
      },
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
  const render = renderer(dirname(path), "");
  const glossary = render(readFileSync(join(dirname(path), "glossary.md"), "utf8"));
  return {introduction: render(opening.replace(/^# .*/, "")), glossary, lessons};
}
