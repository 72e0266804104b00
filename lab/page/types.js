// What passes between the page and lab/bridge.

/**
 * @typedef {Record<string, string>} Question The URL's fragment. Most keys are options of the library's commands.
 * @typedef {{options: Question, files: Question}} Request Files have their keys in the question.
 * @typedef {{x: number, y: number}} Point
 * @typedef {{field: string, message: string, isTooLarge: boolean}} Refusal
 * @typedef {{step: number, least: number, most: number}} Bounds
 * @typedef {{reply?: any, refusal?: Refusal}} Outcome
 */

/**
 * @typedef {{name: string, valueName: string, help: string, fallback: string, choices: string[]}} Parameter
 * @typedef {{name: string, summary: string, keys: Parameter[], example: string, hasLp?: boolean}} Form
 * @typedef {{forms: Form[], presets: Form[], commonKeys: Parameter[]}} SpecKind
 * @typedef {object} Catalogue
 * @property {string} version
 * @property {Record<string, SpecKind>} specs By the option that takes such a spec.
 * @property {Record<string, Parameter[]>} commands
 * @property {Record<string, Record<string, string>>} meanings By option and value.
 * @property {string[]} heat Colours from nearly idle to full.
 */

/**
 * A dot is one router or several. A line is the channels from one dot to another, or those `inside` a dot. A link is
 * both directions, and names one of its links that is `working` and one that is `broken`, where it has such.
 * @typedef {{x: number, y: number, radius: number, name: string, routers: number}} Dot
 * @typedef {{name: string, channels: number, link: string, path?: string, head?: string,
 *   beside?: {x: number, y: number}, inside?: number}} Line
 * @typedef {{key: string, path: string, x: number, y: number, working: string, broken: string}} Link
 * @typedef {object} Shapes
 * @property {number} width
 * @property {number} height
 * @property {string} caption
 * @property {boolean} hasArrows
 * @property {{path: string, width: number}[]} bands
 * @property {{x: number, y: number, text: string, isUpright: boolean}[]} labels
 * @property {Dot[]} dots
 * @property {Line[]} lines
 * @property {Link[]} links
 * @property {string[]} failed
 * @typedef {{shapes: Shapes, routers: number, terminals: number, implied: Question}} Network `implied` holds the
 *   options that the lab adds to the question, or changes, before it solves.
 */

/**
 * A layer has a number for each line.
 * @typedef {number[]} Layer
 * @typedef {{title: string, headings: string[], isText: boolean[], rows: string[][]}} Table
 * @typedef {{note?: string, table?: Table, listing?: {title: string, text: string}}} Item
 * @typedef {{json: string, items: Item[]}} Report
 * @typedef {Report & {loads: Layer, prices: Layer}} Solved
 * @typedef {Report & {from: string, to: string, sources: number[], destinations: number[], isAlone: boolean,
 *   all: Layer, minimal: Layer}} Flow
 * @typedef {{dot: number, router: string}} Partner
 * @typedef {{cycle: number, cycles: number, arrived: number, summedLatency: number, accepted: number, inFlight: number,
 *   room: number, vcs: number, bufferFlits: number, packetFlits: number,
 *   queues: Layer, deadlock: string[], stuck: Layer}} Frame
 */

/**
 * From lab/lessons.js. The texts are HTML, and `start` is the fragment of the first command.
 * @typedef {{title: string, start: string, body: string, exercise: string, answer: string}} Lesson
 * @typedef {{introduction: string, glossary: string, lessons: Lesson[]}} Tutorial
 */

export {};
