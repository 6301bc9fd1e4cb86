// The panel that shows one result: its SQL, its rerun command and its projects.
const data = JSON.parse(document.getElementById("data").textContent);
const byName = (items, key = "name") => new Map(items.map((item) => [item[key], item]));
const datasets = byName(data.datasets);
const methods = byName(data.methods);
const dialog = document.getElementById("detail");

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

// Where the browser keeps the clipboard closed, `element` is selected instead.
function copyButton(element, text) {
  const copy = make("button", { type: "button", className: "copy" }, "Copy");
  copy.onclick = async () => {
    const copied = await navigator.clipboard?.writeText(text()).then(() => true, () => false);
    if (!copied) getSelection().selectAllChildren(element);
    copy.textContent = copied ? "Copied" : "Selected";
  };
  return copy;
}

function code(title, id, text) {
  // A line must not break after the dashes of an option.
  const block = make("pre", { id }, ...text.split(/( )/).map((word) => make("span", {}, word)));
  return [make("h3", {}, title, copyButton(block, () => text)), block];
}

// Unrounded and parted by tabs, for a spreadsheet, which must not take a label for a formula.
function pasteable(table) {
  const field = (cell) => cell.dataset.value ?? cell.textContent.replace(/\s/g, " ").replace(/^(?= *[-=+@"])/, "'");
  return [...table.rows].map((row) => [...row.cells].map(field).join("\t")).join("\n");
}

// Columns are [title, decimals]; one without decimals holds text.
function grid(title, columns, rows, about = () => ({})) {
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
  const table = sortable(make("table", {}, make("thead", {}, head), body));
  return [make("h3", {}, title, copyButton(table, () => pasteable(table))), table];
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
  return grid(title, columns.map(([column]) => column), rows);
}

function everyDataset(method) {
  const rows = data.datasets.map((dataset) => {
    const cell = byName(dataset.cells, "method").get(method) ?? {};
    return [dataset.shown, cell.status ?? cell.mae, cell.status ?? cell.sa];
  });
  const about = (at) => ({ dataset: data.datasets[at].name, method });
  return grid("Datasets", [["Dataset"], ["MAE", 1], ["SA", 3]], rows, about);
}

// `td` is the value that was chosen, if one was.
function showPanel(name, datasetName, td) {
  const column = td ? headingsOf(td.closest("table"))[td.cellIndex].dataset : {};
  const only = data.datasets.length === 1 ? data.datasets[0] : undefined;
  const dataset = datasets.get(datasetName) ?? only;
  const cell = dataset && (byName(dataset.cells, "method").get(name) ?? { status: "not planned" });
  const method = methods.get(name);
  const names = { ...column, experiment: data.experiment, dataset: dataset?.name, method: name };
  const own = !cell?.status && column.sql;
  const fallback = `select * from ${cell?.status ? "cell_status" : "measures"} where $${cell ? "cell" : "method"}`;
  const marks = new Set((dataset ? [dataset] : data.datasets).flatMap((each) => each.marks));
  const command = [data.rerun, dataset?.option, method.option].filter((part) => part).join(" ");
  const close = make("button", { type: "button", className: "close", ariaLabel: "Close" }, "×");
  dialog.replaceChildren(make("div", {},
    make("header", {},
      make("h2", { id: "detail-title" }, dataset ? `${method.shown} on ${dataset.shown}` : method.shown),
      close),
    own && make("p", { className: "lead" }, `${column.label}: `, make("strong", {}, td.textContent)),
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
  close.focus();
  dialog.scrollTop = 0;
  dialog.style.setProperty("--header", `${close.parentElement.offsetHeight}px`);
}

