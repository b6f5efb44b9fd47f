"use strict";
// Rows are built a page at a time, and details only when opened, so thousands of inputs stay quick.
const pageSize = 200;
const report = JSON.parse(document.getElementById("data").textContent);
const [search, severity, count, rows, more, columns] =
  ["search", "severity", "count", "rows", "more", "columns"].map((id) => document.getElementById(id));
let matches = [];
let shown = 0;

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function tally(row, wanted) {
  return row.findings.filter((finding) => finding.severity === wanted).length;
}

function detailsOf(row) {
  const line = document.createElement("tr");
  line.className = "details";
  const cell = add(line, "td");
  cell.colSpan = columns.children.length;
  for (const finding of row.findings) {
    const heading = add(cell, "h2");
    add(heading, "span", `${finding.severity}[${finding.rule}]`, finding.severity);
    heading.append(`: ${finding.headline}`);
    add(cell, "pre", finding.details);
  }
  for (const [title, text] of [["Facts", row.facts], ["Libraries", row.tree]]) {
    if (!text) continue;
    add(cell, "h2", title);
    add(cell, "pre", text);
  }
  return line;
}

function addRow(row) {
  const line = add(rows, "tr", "", "input");
  const button = add(add(line, "td"), "button", row.path);
  button.setAttribute("aria-expanded", "false");
  button.addEventListener("click", () => {
    const open = button.getAttribute("aria-expanded") === "true";
    button.setAttribute("aria-expanded", String(!open));
    if (open) line.nextElementSibling.remove();
    else line.after(detailsOf(row));
  });
  add(line, "td", row.verdict, row.verdict);
  add(line, "td", row.meets);
  const findings = add(line, "td");
  for (const kind of ["error", "warning", "note"]) {
    const number = tally(row, kind);
    if (number) add(findings, "span", `${number} ${kind}${number > 1 ? "s" : ""} `, kind);
  }
  for (const cell of row.cells) add(line, "td", cell.text, cell.verdict);
  return button;
}

function showMore() {
  const buttons = matches.slice(shown, shown + pageSize).map(addRow);
  shown += buttons.length;
  more.hidden = shown === matches.length;
  count.textContent = `${matches.length} of ${report.rows.length} match` + (more.hidden ? "" : `; ${shown} shown`);
  return buttons[0];
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const wanted = severity.value;
  matches = report.rows.filter((row) => {
    const clean = tally(row, "error") + tally(row, "warning") === 0;
    const fits = wanted === "all" || (wanted === "clean" ? clean : tally(row, wanted) > 0);
    return fits && words.every((word) => row.text.includes(word));
  });
  rows.replaceChildren();
  shown = 0;
  showMore();
}

for (const row of report.rows) {
  const findings = row.findings.flatMap((finding) => [finding.rule, finding.headline, finding.details]);
  row.text = [row.path, row.facts, row.tree, ...findings].join("\n").toLowerCase();
}
for (const target of report.targets) add(columns, "th", target);
search.addEventListener("input", filter);
severity.addEventListener("change", filter);
more.addEventListener("click", () => showMore().focus());
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !rows.contains(event.target)) return;
  event.preventDefault();
  const buttons = [...rows.querySelectorAll("button")];
  buttons[buttons.indexOf(event.target) + step]?.focus();
});
filter();
