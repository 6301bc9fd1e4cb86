// The address holds all that the page shows, as in #dataset-china?sort.measures=-3&method=knn.
// A click changes the address, and `show` follows it. Text from the database only ever enters the
// page as text nodes. tables.js and panel.js come before this file.
const FIRST_ROWS = 12;
const RESULT_KEYS = ["method", "dataset", "table", "column"];
const filter = document.getElementById("filter");
const views = [...document.querySelectorAll(".view")];

// The address

function address() {
  const [, id, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { view: views.find((view) => view.id === id) ?? views[0], params: new URLSearchParams(query) };
}

// A new step can be undone with Back; otherwise the present one is changed. Empty values go.
function go(changes, { step = false, view } = {}) {
  const now = address();
  const params = view ? new URLSearchParams() : now.params;
  for (const [key, value] of Object.entries(changes)) value ? params.set(key, value) : params.delete(key);
  const hash = `#${(view ?? now.view).id}${String(params) && "?"}${params}`;
  if (step) {
    rememberScroll();
    history.pushState({ fromPage: !view && !dialog.open }, "", hash);
  } else history.replaceState(history.state, "", hash);
  show();
}

const rememberScroll = () => history.replaceState({ ...history.state, scroll: scrollY }, "");

function show() {
  const { view, params } = address();
  views.forEach((other) => (other.hidden = other !== view));
  for (const link of document.querySelectorAll(".links a")) {
    link.ariaCurrent = link.hash === `#${view.id}` ? "page" : null;
  }
  if (!view.contains(filter)) view.querySelector(".tools").append(filter);
  if (filter.value !== (params.get("rows") ?? "")) filter.value = params.get("rows");
  view.querySelectorAll(".result").forEach((card) => showTable(card, params));
  markWideTables();
  showResult(view, params);
}

// On arriving at an address: where the reader was before, or the table that the link names.
function arrive() {
  show();
  const { view, params } = address();
  const card = cardNamed(view, params.get("at") ?? params.get("table"));
  if (history.state?.scroll === undefined && card) card.scrollIntoView();
  else scrollTo(0, history.state?.scroll ?? 0);
}

const cardNamed = (view, name) => [...view.querySelectorAll(".result")].find((card) => card.dataset.name === name);

// Tables

function showTable(card, params) {
  const table = card.querySelector("table");
  if (!table?.tHead) return; // a user's own template may lay a table out otherwise
  if (!table.original) prepare(card, table);
  sort(table, Number(params.get(`sort.${card.dataset.name}`)));
  const wanted = filter.value.toLowerCase().split(/\s+/).filter((word) => word);
  const rows = [...table.tBodies[0].rows];
  const long = !wanted.length && rows.length > 2 * FIRST_ROWS;
  rows.forEach((row, at) => {
    row.words ??= [...row.querySelectorAll(".text")].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !wanted.every((word) => row.words.includes(word));
    row.classList.toggle("folded", long && !card.expanded && at >= FIRST_ROWS);
  });
  const more = card.querySelector(".more");
  more.hidden = !long && !wanted.length;
  more.disabled = !long;
  if (wanted.length) more.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows match`;
  else more.textContent = card.expanded ? "Show fewer rows" : `Show all ${rows.length} rows`;
  if (!table.stop || !isShown(table.stop.parentElement)) setTabStop(rows.find(isShown)?.cells[0]);
}

function prepare(card, table) {
  sortable(table, (order) => go({ [`sort.${card.dataset.name}`]: order, at: card.dataset.name }));
  const more = make("button", { type: "button", className: "more" });
  more.onclick = () => {
    card.expanded = !card.expanded;
    show();
  };
  table.closest(".scroll").after(make("p", { className: "cue" }, "Scroll sideways for more columns →"), more);
}

function markWideTables() {
  const boxes = [...address().view.querySelectorAll(".result .scroll")];
  const wide = boxes.map((box) => box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, at) => box.closest(".result").classList.toggle("wide", wide[at]));
}

// Results

function resultAt(cell) {
  const row = cell.parentElement;
  const heading = headingsOf(cell.closest("table"))[cell.cellIndex];
  const table = cell.closest(".result")?.dataset.name;
  return {
    method: cell.dataset.method ?? row.dataset.method,
    dataset: heading.dataset.dataset ?? row.dataset.dataset,
    table,
    column: table && String(cell.cellIndex + 1),
  };
}

function showResult(view, params) {
  const wanted = Object.fromEntries(RESULT_KEYS.map((key) => [key, params.get(key) ?? undefined]));
  if (!methods.has(wanted.method)) return dialog.close();
  const rows = cardNamed(view, wanted.table)?.querySelector("table").original ?? [];
  const cell = rows.map((row) => row.cells[wanted.column - 1]).find((cell) =>
    cell && RESULT_KEYS.every((key) => resultAt(cell)[key] === wanted[key]));
  showPanel(wanted.method, wanted.dataset, cell);
}

function openResult(cell) {
  const result = resultAt(cell);
  // A step from one result to another replaces it, so that Back always closes the panel.
  if (result.method !== undefined) go(result, { step: !dialog.open });
}

function closeResult() {
  if (history.state?.fromPage) history.back();
  else go(Object.fromEntries(RESULT_KEYS.map((key) => [key, ""])));
  dialog.close();
}

// Events

document.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest('a[href^="#"]');
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    const [id, query] = link.hash.slice(1).split("?");
    const view = views.find((view) => view.id === id);
    go({ ...Object.fromEntries(new URLSearchParams(query)), rows: filter.value }, { step: true, view });
    arrive();
  } else if (target === dialog || target.closest(".close")) closeResult();
  else if (target.closest("tbody td")) openResult(target.closest("td"));
});
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("tbody td") || event.altKey) return;
  if (event.key === "Enter") openResult(event.target);
  else if (!moveFocus(event.target, event.key)) return;
  event.preventDefault();
});
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  closeResult();
});
filter.addEventListener("input", () => go({ rows: filter.value }));
document.getElementById("find").addEventListener("input", ({ target }) => {
  for (const link of document.querySelectorAll('.links a[href^="#dataset-"]')) {
    link.hidden = !link.textContent.toLowerCase().includes(target.value.trim().toLowerCase());
  }
});
addEventListener("beforeprint", () => {
  for (const table of address().view.querySelectorAll("table")) {
    table.classList.add("whole");
    table.style.setProperty("--natural", table.offsetWidth);
    table.classList.remove("whole");
  }
});
addEventListener("resize", markWideTables);
let resting;
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(rememberScroll, 200); // browsers limit how often history may change
});
history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
arrive();
