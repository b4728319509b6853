// The table of each G's times: sorted, filtered, and shown a page at a time.

import { byId, count, duration, element } from "format.js";
import { chip } from "picture.js";
import { measureTimes } from "times.js";
import { idOf, labelOf, nameOf, trace } from "trace.js";

const PAGE_SIZE = 25;

const table = byId("times"), filter = byId("filter");
let columns, hasGap, sorted, rows, sortColumn, direction = 1, page = 0;

function makeColumns() {
  const times = measureTimes();
  const byName = d3.range(trace.names.length).sort((a, b) => d3.ascending(trace.names[a], trace.names[b]));
  const nameRanks = new Float64Array(byName.length);
  byName.forEach((g, rank) => { nameRanks[g] = trace.names[g] ? rank : NaN; });
  hasGap = times.hasGap;
  return [
    { title: "G", hint: "Enter follows it", values: trace.gs.id, cell: g => chip(g, idOf(g), "button") },
    { title: "Name", values: nameRanks, cell: g => nameOf(g) + (trace.gs.isSystem[g] ? " (system)" : "") },
    { title: "Arrival", hint: "first runnable", values: times.arrival, hasNoMean: true },
    { title: "Response", hint: "arrival to first run", values: times.response },
    { title: "Run", hint: "on a hart", values: times.run, isSum: true },
    { title: "Wait", hint: "runnable, not running", values: times.wait, isSum: true },
    { title: "Blocked", hint: "waiting for an event", values: times.blocked, isSum: true },
    { title: "Turnaround", hint: "arrival to end", values: times.turnaround },
    { title: "Runs", hint: "times picked", values: times.runs, isSum: true, format: count },
  ];
}

// A sum that lost events may have added to is a lower bound.
function figure({ format = duration, isSum }, value, isPartial) {
  return Number.isNaN(value) ? "–" : `${isSum && isPartial ? "≥ " : ""}${format(value)}`;
}

function drawPage() {
  page = Math.max(0, Math.min(page, Math.ceil(rows.length / PAGE_SIZE) - 1));
  const first = page * PAGE_SIZE, shown = rows.slice(first, first + PAGE_SIZE);
  const cell = (column, g) => column.cell ? element("td", {}, column.cell(g))
    : element("td", { title: count(column.values[g]) }, figure(column, column.values[g], hasGap[g]));
  table.tBodies[0].replaceChildren(...shown.map(g => element("tr", {}, ...columns.map(column => cell(column, g)))));
  byId("page").textContent =
    rows.length ? `${count(first + 1)} to ${count(first + shown.length)} of ${count(rows.length)}` : "No G matches";
}

function drawMeans() {
  const isPartial = rows.some(g => hasGap[g]);
  const means = columns.slice(2).map(column => {
    const mean = d3.mean(rows, g => column.values[g]);
    return column.hasNoMean ? "" : figure(column, mean === undefined ? NaN : mean, isPartial);
  });
  table.tFoot.replaceChildren(element("tr", {}, ...["Mean", "", ...means].map(text => element("td", {}, text))));
}

// "G7" finds that G alone. Anything else is looked for in ids and names.
function applyFilter() {
  const text = filter.value.trim().toLowerCase();
  const matches = /^g\d+$/.test(text) ? g => idOf(g).toLowerCase() === text
    : g => labelOf(g).toLowerCase().includes(text);
  rows = text ? sorted.filter(matches) : sorted;
  page = 0;
  drawPage();
  drawMeans();
}

// Figures start with the greatest. Those that are unknown always come last.
function sortBy(column) {
  const { values } = column;
  direction = column === sortColumn ? -direction : column.cell ? 1 : -1;
  sortColumn = column;
  sorted = d3.range(values.length).sort((a, b) =>
    Number.isNaN(values[a]) - Number.isNaN(values[b]) || direction * (values[a] - values[b]) || a - b);
  for (const each of columns)
    each.heading.removeAttribute("aria-sort");
  column.heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  applyFilter();
}

function turnPage(by) {
  page += by;
  drawPage();
}

export function startTable() {
  columns = makeColumns();
  for (const column of columns) {
    const button = element("button", { onclick: () => sortBy(column), title: "Sort" },
                           element("b", {}, column.title), element("small", {}, column.hint || ""));
    column.heading = element("th", { scope: "col" }, button);
  }
  table.tHead.append(element("tr", {}, ...columns.map(column => column.heading)));
  filter.oninput = applyFilter;
  byId("find").onclick = () => filter.focus();
  byId("page-back").onclick = () => turnPage(-1);
  byId("page-forward").onclick = () => turnPage(1);
  sortBy(columns[0]);
}
