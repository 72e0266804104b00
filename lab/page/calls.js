// The command line and the Python call that ask what the page asks.
import {copyButton, html} from "./dom.js";

/** @import {Parameter, Request} from "./types.js" */

/** @param {string} word */
const quoted = word => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {string} command @param {Parameter[]} parameters @param {Request} request */
export function callsOf(command, parameters, {options}) {
  const shell = ["loadline", command, quoted(options.topology ?? "")];
  const python = [JSON.stringify(options.topology ?? "")];
  for (const {name, valueName} of parameters.filter(({name}) => name !== "topology" && name in options)) {
    const value = options[name];
    const keyword = name.replaceAll("-", "_");
    if (valueName !== "") {
      shell.push(`--${name}${value.startsWith("-") ? "=" : " "}${quoted(value)}`);
      const isNumber = valueName !== "NAME" && String(Number(value)) === value && Number.isFinite(Number(value));
      python.push(`${keyword}=${isNumber ? value : JSON.stringify(value)}`);
    } else if (value === "true") {
      shell.push(`--${name}`);
      python.push(`${keyword}=True`);
    }
  }
  return {shell: shell.join(" "), python: `loadline.${command}(${python.join(", ")})`};
}

/** @param {ReturnType<typeof callsOf>} calls @param {string[]} files The names of those that the calls read. */
export function callElements({shell, python}, files) {
  /** @param {string} label @param {string} text @param {string} kind */
  const row = (label, text, kind) =>
    html("div", {class: "call"}, html("span", {}, label), html("code", {class: kind}, text),
         copyButton("Copy", () => text, {"aria-label": `Copy: ${label}`}));
  const rows = [row("Command line", shell, "shell"), row("Python", python, "python")];
  return files.length === 0 ? rows : [...rows, html("p", {class: "help"}, `Run them beside ${files.join(" and ")}.`)];
}
