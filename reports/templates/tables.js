"use strict";
// Sorts a table, and moves through its values by keyboard.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child));
  return element;
}

const headingsOf = (table) => [...table.tHead.lastElementChild.cells];
const isShown = (row) => !row.hidden && !row.classList.contains("folded");
const words = new Intl.Collator("en", { numeric: true });

function numberIn(cell) {
  return Number((cell.dataset.value ?? cell.textContent).replace("inf", "Infinity") || NaN);
}

// `order` counts columns from 1, and is negative for a descending sort; 0 is the table's own order.
function sort(table, order) {
  const heading = headingsOf(table)[Math.abs(order) - 1];
  if (table.order === (heading ? order : 0)) return;
  table.order = heading ? order : 0;
  headingsOf(table).forEach((other) => other.removeAttribute("aria-sort"));
  if (!heading) return table.tBodies[0].replaceChildren(...table.original);
  heading.setAttribute("aria-sort", order < 0 ? "descending" : "ascending");
  const sign = Math.sign(order);
  const text = heading.classList.contains("text");
  const rows = table.original.map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: text ? cell.textContent : numberIn(cell) };
  });
  // A cell without a number comes last in either direction.
  rows.sort(({ key: a }, { key: b }) =>
    text ? sign * words.compare(a, b) : isNaN(a) - isNaN(b) || sign * ((a > b) - (a < b)));
  table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
}

function sortable(table, request = (order) => sort(table, order)) {
  Object.assign(table, { original: [...table.tBodies[0].rows], order: 0 });
  for (const heading of headingsOf(table)) {
    if (heading.classList.contains("bar")) continue;
    const column = heading.cellIndex + 1;
    const bestFirst = heading.dataset.better === "higher" ? -column : column;
    heading.append(make("button", { type: "button" }, ...heading.childNodes));
    heading.onclick = () => request(Math.abs(table.order) === column ? -table.order : bestFirst);
  }
  setTabStop(table.original[0]?.cells[0]);
  return table;
}

// Tab stops once in each table, and the arrow keys go on from there.
function setTabStop(cell) {
  if (!cell) return;
  const table = cell.closest("table");
  if (table.stop) table.stop.tabIndex = -1;
  table.stop = Object.assign(cell, { tabIndex: 0 });
}

function moveFocus(cell, key) {
  const row = cell.parentElement;
  const rows = [...row.parentElement.rows].filter(isShown);
  const below = (step) => rows[rows.indexOf(row) + step]?.cells[cell.cellIndex];
  const next = {
    ArrowLeft: cell.previousElementSibling,
    ArrowRight: cell.nextElementSibling,
    ArrowUp: below(-1),
    ArrowDown: below(1),
    Home: row.firstElementChild,
    End: row.lastElementChild,
  }[key];
  setTabStop(next);
  next?.focus();
  return Boolean(next);
}

