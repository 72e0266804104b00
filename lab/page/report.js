// The sentences and tables of one of the library's reports.
import {html} from "./dom.js";

/** @import {Item, Table} from "./types.js" */

/** @param {Table} table */
function tableElement({title, headings, isText, rows}) {
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) =>
    html("tr", {}, ...cells.map((cell, at) => html(tag, {class: isText[at] ? undefined : "number"}, cell)));
  const table = html("table", {"aria-label": title}, html("thead", {}, row("th", headings)),
                     html("tbody", {}, ...rows.map(cells => row("td", cells))));
  return [html("h4", {}, title), html("div", {class: "scrolls"}, table)];
}

/** @param {Item[]} items */
export function reportElements(items) {
  return items.flatMap(({note, table, listing}) => {
    if (table) return tableElement(table);
    if (listing) return [html("h4", {}, listing.title), html("pre", {}, listing.text)];
    return [html("p", {}, ...(note ?? "").split("`").map((text, at) => (at % 2 ? html("code", {}, text) : text)))];
  });
}
