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

/** A relation, a number and perhaps a unit of bytes, as in `>0.5` and `<= 64 KiB`. */
const comparison = /(<=?|>=?|=)\s*(-?\d*\.?\d+(?:e[+-]?\d+)?)(?:\s*([kmgt]i?b?|b))?(?![^\s<>])/g;

/**
 * All of a filter must hold. Its comparisons are about one column, so that `>0.2 <0.5` is a range. Any cell may hold
 * one of its other words: `=ugal` is the cell's whole text, and `ugal` a part.
 * @param {string} filter @param {number} column
 * @returns {(cells: HTMLTableCellElement[]) => boolean}
 */
function testOf(filter, column) {
  const textOf = (/** @type {HTMLElement} */ cell) => (cell.textContent ?? "").toLowerCase();
  const bounds = [...filter.toLowerCase().matchAll(comparison)];
  const words = filter.toLowerCase().replace(comparison, " ").replace(/=\s+/g, "=").match(/\S+/g) ?? [];
  /** @param {HTMLElement} cell @param {string[]} bound */
  const holds = (cell, [, relation, number, unit = "b"]) => {
    const value = Number(number) * 1024 ** "bkmgt".indexOf(unit[0]);
    const order = textOf(cell) === number ? 0 : Number(cell.dataset.number) - value;
    return relation.includes(order === 0 ? "=" : order < 0 ? "<" : order > 0 ? ">" : "no number");
  };
  return cells => bounds.every(bound => holds(cells[column], bound)) && words.every(
    word => cells.some(cell => (word[0] === "=" ? textOf(cell) === word.slice(1) : textOf(cell).includes(word))));
}

/**
 * The column that the box above a table compares: one of bytes for a size, else the sorted one, else the first result.
 * @param {HTMLTableRowElement[]} rows @param {View} view
 */
function comparedColumn(rows, {filters, column, sign}) {
  const numeric = Array.from(rows[0].cells, (_, at) => at)
    .filter(at => rows.some(row => row.cells[at].dataset.number));
  const reading = (/** @type {RegExp} */ pattern) =>
    numeric.find(at => rows.some(row => pattern.test(row.cells[at].textContent ?? "")));
  const hasUnit = [...filters[0].toLowerCase().matchAll(comparison)].some(bound => bound[3]);
  return (hasUnit ? reading(/B$/) : undefined) ?? numeric.find(at => sign !== 0 && at === column) ?? reading(/\./) ??
         numeric[0] ?? 0;
}

/** Says what a table's box hides, since a phone shows no scroll bar. @param {HTMLElement} box */
function addScrollCue(box) {
  const cue = document.createElement("p");
  cue.className = "cue";
  box.before(cue);
  const tell = () => {
    const {left, right} = box.getBoundingClientRect();
    const columns = Array.from(box.querySelectorAll("th"), cell => cell.getBoundingClientRect())
      .filter(cell => cell.left < left - 2 || cell.right > right + 2).length;
    const hidden = [columns > 0 && `sideways for ${columns} more ${columns === 1 ? "column" : "columns"}`,
                    box.scrollHeight > box.clientHeight + 2 && "down for more rows"].filter(Boolean);
    cue.textContent = hidden.length > 0 ? `Scroll the table ${hidden.join(", and ")}.` : "";
  };
  box.onscroll = tell;
  const observer = new ResizeObserver(tell);
  for (const each of [box, box.children[0]]) observer.observe(each);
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
    title: "Part of the text, =text for all of it, or >0.5, <=2, >=64 KiB",
    ariaLabel: `Filter ${cell.textContent}`,
  }))];

  const filter = () => {
    const compared = comparedColumn(rows, view);
    const tests = view.filters.map((text, at) => testOf(text, at === 0 ? compared : 0));
    for (const row of rows) {
      row.hidden = !tests.every((test, at) => test(at === 0 ? Array.from(row.cells) : [row.cells[at - 1]]));
    }
    const total = `${rows.length} ${rows.length === 1 ? "row" : "rows"}`;
    const isFiltered = section.classList.toggle("filtered", view.filters.some(Boolean));
    count.textContent = isFiltered ? `${rows.filter(row => !row.hidden).length} of ${total}` : total;
    if (view.filters[0].match(comparison)) count.append(`, by ${heading.cells[compared].textContent}`);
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
    // Chromium prints a real button on the first sheet only.
    const button = add(cell, "span", {tabIndex: 0, role: "button"});
    button.append(...Array.from(cell.childNodes).filter(node => node !== button));
    button.onkeydown = ({key}) => void ((key === "Enter" || key === " ") && cell.click());
    cell.onclick = () => {
      view.sign = view.column === cell.cellIndex && view.sign > 0 ? -1 : 1;
      view.column = cell.cellIndex;
      sort();
      filter();
      remember();
    };
  }
  filter();
  addScrollCue(/** @type {HTMLElement} */ (table.parentElement));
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
