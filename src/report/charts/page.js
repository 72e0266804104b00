// Gives a report's tables their sorting and filters, and lets tables and figures be saved.
"use strict";

/** @typedef {{filters: string[], column: number, sign: number}} View The first filter is for whole rows. */

const collator = new Intl.Collator("en", {numeric: true});
const mostRowsWithoutColumnFilters = 16;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function add(parent, tag, properties = {}) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  return parent.appendChild(element);
}

/** @param {Element} parent @param {string} label @param {string} file @param {() => string} content */
function addSaveButton(parent, label, file, content) {
  add(parent, "button", {textContent: label}).onclick = () => {
    const link = document.createElement("a");
    const type = file.endsWith(".svg") ? "image/svg+xml" : "text/csv";
    link.href = URL.createObjectURL(new Blob([content()], {type}));
    link.download = file;
    link.click();
  };
}

/**
 * A filter's words must all hold: `>0.5`, `<=2` and `=3` compare, `=ugal` is the whole text, and any other is a part.
 * @param {string} filter
 * @returns {(cells: HTMLTableCellElement[]) => boolean}
 */
function testOf(filter) {
  const words = filter.toLowerCase().replace(/([<>=])\s+/g, "$1").split(/\s+/).filter(word => word !== "");
  const tests = words.map(word => {
    const [, relation, value] = /^(<=?|>=?|=)(.+)/.exec(word) ?? ["", "", word];
    return (/** @type {HTMLTableCellElement} */ cell) => {
      const text = (cell.textContent ?? "").toLowerCase();
      if (relation === "") return text.includes(value);
      const order = text === value ? 0 : Number(cell.dataset.number) - Number(value);
      return (order === 0 && relation.includes("=")) || (order < 0 && relation[0] === "<") ||
             (order > 0 && relation[0] === ">");
    };
  });
  return cells => tests.every(test => cells.some(test));
}

/** @param {HTMLTableRowElement[]} rows @param {View} view */
function sorted(rows, {column, sign}) {
  const keyed = rows.map(row => {
    const cell = row.cells[column];
    return {row, number: Number(cell.dataset.number), text: cell.textContent ?? "", none: +(cell.textContent === "-")};
  });
  keyed.sort((a, b) => a.none - b.none || sign * (a.number - b.number || collator.compare(a.text, b.text)));
  return keyed.map(({row}) => row);
}

/** @param {HTMLElement} section @param {number} index */
function equipTable(section, index) {
  const table = /** @type {HTMLTableElement} */ (section.querySelector("table"));
  const heading = table.rows[0];
  const body = table.tBodies[0];
  const rows = Array.from(body.rows);
  // The view is kept in the history, and not in the boxes, so that Back restores both together.
  /** @type {View} */
  const view = history.state?.[index] ?? {filters: [], column: 0, sign: 0};

  const tools = add(section.children[0], "div", {className: "tools"});
  const box = add(tools, "input", {type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows"});
  const count = add(tools, "output");
  addSaveButton(tools, "Save as CSV", `${section.dataset.name}.csv`,
                () => [heading, ...body.rows].filter(row => !row.hidden).map(row => row.dataset.csv).join(""));
  const filters = add(table.createTHead(), "tr", {className: "filters"});
  filters.hidden = rows.length <= mostRowsWithoutColumnFilters && !view.filters.some(Boolean);
  box.onfocus = () => (filters.hidden = false);
  const boxes = [box, ...Array.from(heading.cells, cell => add(filters.insertCell(), "input", {
    placeholder: cell.className === "number" ? ">0.5" : "text",
    title: "Part of the text, =text for all of it, or >0.5, <=2",
    ariaLabel: `Filter ${cell.textContent}`,
  }))];

  const filter = () => {
    const tests = view.filters.map(testOf);
    for (const row of rows) {
      row.hidden = !tests.every((test, at) => test(at === 0 ? Array.from(row.cells) : [row.cells[at - 1]]));
    }
    const total = `${rows.length} ${rows.length === 1 ? "row" : "rows"}`;
    const isFiltered = section.classList.toggle("filtered", view.filters.some(Boolean));
    count.textContent = isFiltered ? `${rows.filter(row => !row.hidden).length} of ${total}` : total;
  };
  const sort = () => {
    for (const cell of heading.cells) cell.ariaSort = null;
    heading.cells[view.column].ariaSort = view.sign > 0 ? "ascending" : "descending";
    body.replaceChildren();
    body.append(...sorted(rows, view));
  };
  const remember = () => history.replaceState({...history.state, [index]: view}, "");

  view.filters = boxes.map((each, at) => (each.value = view.filters[at] ?? ""));
  for (const each of boxes) each.autocomplete = "off";
  section.oninput = () => {
    view.filters = boxes.map(each => each.value);
    filter();
    remember();
  };
  for (const cell of heading.cells) {
    cell.onclick = () => {
      view.sign = view.column === cell.cellIndex && view.sign > 0 ? -1 : 1;
      view.column = cell.cellIndex;
      sort();
      remember();
    };
  }
  filter();
  if (view.sign !== 0 && view.column < heading.cells.length) sort();
}

/** @param {HTMLElement} figure */
function equipFigure(figure) {
  const {name, csv} = figure.dataset;
  const caption = figure.children[figure.children.length - 1];
  addSaveButton(caption, "Save as SVG", `${name}.svg`, () => new XMLSerializer().serializeToString(figure.children[0]));
  if (csv) addSaveButton(caption, "Save data as CSV", `${name}.csv`, () => csv);
}

document.querySelectorAll("section").forEach(equipTable);
document.querySelectorAll("figure").forEach(equipFigure);
