"use strict";
// Text from the database only ever enters the page as text nodes.
const FIRST_ROWS = 12;
const data = JSON.parse(document.getElementById("data").textContent);
const byName = (items, key = "name") => new Map(items.map((item) => [item[key], item]));
const datasets = byName(data.datasets);
const methods = byName(data.methods);
const filter = document.getElementById("filter");
const dialog = document.getElementById("detail");
const views = [...document.querySelectorAll(".view")];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child));
  return element;
}

// Sorting and filtering

const headingsOf = (table) => [...table.tHead.lastElementChild.cells];
const words = new Intl.Collator("en", { numeric: true });

function numberIn(cell) {
  return Number((cell.dataset.value ?? cell.textContent).replace("inf", "Infinity") || NaN);
}

function sort(heading) {
  const table = heading.closest("table");
  const before = heading.getAttribute("aria-sort");
  const down = before ? before === "ascending" : heading.dataset.better === "higher";
  headingsOf(table).forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", down ? "descending" : "ascending");
  const sign = down ? -1 : 1;
  const text = heading.classList.contains("text");
  const rows = table.original.map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: text ? cell.textContent : numberIn(cell) };
  });
  // A cell without a number comes last in either direction.
  rows.sort(({ key: a }, { key: b }) =>
    text ? sign * words.compare(a, b) : isNaN(a) - isNaN(b) || sign * ((a > b) - (a < b)));
  table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
  if (table.closest(".result")) showRows(table.closest(".result"));
}

function sortable(table) {
  table.original = [...table.tBodies[0].rows];
  for (const heading of headingsOf(table)) {
    if (heading.classList.contains("bar")) continue;
    heading.append(make("button", { type: "button" }, ...heading.childNodes));
    heading.onclick = () => sort(heading);
  }
  for (const row of table.original) if (row.dataset.method) row.tabIndex = 0;
  return table;
}

function showRows(card) {
  const table = card.querySelector("table");
  const more = card.querySelector(".more");
  const wanted = filter.value.toLowerCase().split(/\s+/).filter((word) => word);
  const rows = [...table.tBodies[0].rows];
  const matching = rows.filter((row) => {
    row.words ??= [...row.querySelectorAll(".text")].map((cell) => cell.textContent).join(" ");
    return wanted.every((word) => row.words.toLowerCase().includes(word));
  });
  const long = !wanted.length && rows.length > 2 * FIRST_ROWS;
  const shown = new Set(long && !card.expanded ? matching.slice(0, FIRST_ROWS) : matching);
  rows.forEach((row) => (row.hidden = !shown.has(row)));
  more.hidden = !long && !wanted.length;
  more.disabled = !long;
  if (wanted.length) more.textContent = `${matching.length} of ${rows.length} rows match`;
  else more.textContent = card.expanded ? "Show fewer rows" : `Show all ${rows.length} rows`;
}

function prepare(card) {
  const table = card.querySelector("table");
  if (!table?.tHead) return; // a user's own template may lay a table out otherwise
  if (!table.original) {
    sortable(table);
    const more = make("button", { type: "button", className: "more" });
    more.onclick = () => {
      card.expanded = !card.expanded;
      showRows(card);
    };
    table.closest(".scroll").after(more);
  }
  showRows(card);
}

function showView() {
  const current = views.find((view) => `#${view.id}` === location.hash) ?? views[0];
  views.forEach((view) => (view.hidden = view !== current));
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${current.id}` ? "page" : null;
  }
  current.querySelectorAll(".result").forEach(prepare);
}

// The drill-down

function fill(sql, names) {
  const equal = (key) => `${key} = '${names[key].replaceAll("'", "''")}'`;
  const conditions = {
    cell: ["experiment", "dataset", "method"],
    method: ["experiment", "method"],
    measure: ["measure"],
  };
  return sql.replace(/'[^']*'|\$(cell|method|measure)\b/g, (match, key) =>
    key ? conditions[key].map(equal).join(" and ") : match);
}

function code(title, id, text) {
  // A line must not break after the dashes of an option.
  const block = make("pre", { id }, ...text.split(/( )/).map((word) => make("span", {}, word)));
  const copy = make("button", { type: "button", className: "copy" }, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(block);
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    copy.textContent = copied ? "Copied" : "Selected";
  };
  return [make("h3", {}, title, copy), block];
}

// Columns are [title, decimals]; one without decimals holds text.
function grid(columns, rows, about = () => ({})) {
  const kind = (at) => (columns[at][1] === undefined ? "text" : "number");
  const head = make("tr", {}, ...columns.map(([title], at) => make("th", { className: kind(at) }, title)));
  const body = make("tbody", {});
  rows.forEach((row, number) => {
    const line = body.appendChild(make("tr", {}));
    Object.assign(line.dataset, about(number));
    row.forEach((value, at) => {
      const numeric = typeof value === "number";
      const text = numeric ? value.toFixed(columns[at][1]) : (value ?? "–");
      const cell = line.appendChild(make("td", { className: kind(at) }, text));
      if (numeric) cell.dataset.value = value;
    });
  });
  return make("div", { className: "scroll" }, sortable(make("table", {}, make("thead", {}, head), body)));
}

function decimalsFor(values) {
  const middle = [...values].sort((a, b) => a - b)[values.length >> 1];
  return Math.min(9, Math.max(0, 3 - Math.floor(Math.log10(middle || 1))));
}

function projects(dataset, cell) {
  const say = (text) => [make("h3", {}, "Projects"), make("p", { className: "quiet" }, text)];
  if (cell.status) return [];
  if (dataset.restricted) return say("This dataset is restricted, so its projects are not shown.");
  if (!cell.predicted) return say("Left out to keep this page small. The view errors has them.");
  const { repeats, projects, labels, actual } = dataset.tested;
  const decimals = decimalsFor(actual);
  const columns = [
    [["Repeat", 0], (at) => repeats[at], repeats.at(-1) > 1],
    [["Project", 0], (at) => projects[at], true],
    [["Label"], (at) => labels[at], labels.some((label) => label)],
    [["Actual", decimals], (at) => actual[at], true],
    [["Estimate", decimals], (at) => cell.predicted[at], true],
    [["AE", decimals], (at) => Math.abs(actual[at] - cell.predicted[at]), true],
    [["MRE", 3], (at) => Math.abs(actual[at] - cell.predicted[at]) / actual[at], true],
  ].filter(([, , used]) => used);
  const rows = actual.map((_, at) => columns.map(([, value]) => value(at)));
  const title = dataset.unit ? `Projects (${dataset.unit})` : "Projects";
  return [make("h3", {}, title), grid(columns.map(([column]) => column), rows)];
}

function everyDataset(method) {
  const rows = data.datasets.map((dataset) => {
    const cell = byName(dataset.cells, "method").get(method) ?? {};
    return [dataset.shown, cell.status ?? cell.mae, cell.status ?? cell.sa];
  });
  const about = (at) => ({ dataset: data.datasets[at].name, method });
  return [make("h3", {}, "Datasets"), grid([["Dataset"], ["MAE", 1], ["SA", 3]], rows, about)];
}

function drill(td) {
  const row = td.parentElement;
  const table = td.closest("table");
  const heading = headingsOf(table)[td.cellIndex];
  const name = td.dataset.method ?? row.dataset.method;
  if (name === undefined) return;
  const only = data.datasets.length === 1 ? data.datasets[0] : undefined;
  const dataset = datasets.get(heading.dataset.dataset ?? row.dataset.dataset) ?? only;
  const cell = dataset && (byName(dataset.cells, "method").get(name) ?? { status: "not planned" });
  const method = methods.get(name);
  const names = { ...heading.dataset, experiment: data.experiment, dataset: dataset?.name, method: name };
  const own = !cell?.status && heading.dataset.sql;
  const fallback = `select * from ${cell?.status ? "cell_status" : "measures"} where $${cell ? "cell" : "method"}`;
  const marks = new Set((dataset ? [dataset] : data.datasets).flatMap((each) => each.marks));
  const command = [data.rerun, dataset?.option, method.option].filter((part) => part).join(" ");
  const close = make("button", { type: "button", className: "close", ariaLabel: "Close" }, "×");
  close.onclick = () => dialog.close();
  dialog.replaceChildren(make("div", {},
    close,
    make("h2", { id: "detail-title" }, dataset ? `${method.shown} on ${dataset.shown}` : method.shown),
    own && make("p", { className: "lead" }, `${heading.dataset.label}: `, make("strong", {}, td.textContent)),
    method.description && make("p", { className: "quiet" }, method.description),
    marks.size && make("p", { className: "mark" }, `Marked ${[...marks].join(" and ")}.`),
    cell?.status && make("p", { className: "warning" }, `This cell is marked ${cell.status}. ${cell.error ?? ""}`),
    ...code("SQL", "sql", fill(own || fallback, names)),
    ...(method.imported
      ? [make("h3", {}, "Rerun"), make("p", {}, "These estimates were imported; import them again to change them.")]
      : code("Rerun", "rerun", command)),
    ...(dataset ? projects(dataset, cell) : everyDataset(name)),
  ));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
  else if (target.closest("tbody td")) drill(target.closest("td"));
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("tr[data-method]")) return;
  event.preventDefault();
  drill(event.target.querySelector(".text") ?? event.target.cells[0]);
});
filter.addEventListener("input", showView);
addEventListener("hashchange", () => {
  showView();
  scrollTo(0, 0);
});
showView();
