// Rows are built a page at a time, and details only when opened, so thousands of inputs stay quick.
const pageSize = 200;
const report = JSON.parse(document.getElementById("data").textContent);
const [order, search, severity, count, rows, more, columns] =
  ["order", "search", "severity", "count", "rows", "more", "columns"].map((id) => document.getElementById(id));
const standings = {
  unreadable: "unreadable", fail: "fail", unknown: "unknown", warning: "pass, with warnings",
  baselined: "nothing new", ok: "pass", none: "-",
};
const rank = (standing) => Object.keys(standings).indexOf(standing);
let matches = [];
let shown = 0;

// Errors and warnings are counted by cause, as in the text.
function tally(row, wanted) {
  if (wanted !== "note") return row[`${wanted}s`];
  return row.findings.filter((finding) => finding.severity === wanted).length;
}

// The first click on a heading puts the worst or the most demanding first.
const headings = [
  { title: "Project", compare: (a, b) => byNumbers(a.name, b.name) || byNumbers(a.version, b.version) },
  { title: "Verdict", compare: (a, b) => rank(a.standing) - rank(b.standing) },
  { title: "glibc", compare: (a, b) => byNumbers(b.glibc, a.glibc) },
  { title: "CPU", compare: (a, b) => byNumbers(b.cpu, a.cpu) },
  { title: "Findings", compare: (a, b) => b.weight - a.weight },
  ...report.columns.map((title, i) => (
    { title, compare: (a, b) => rank(a.cells[i].standing) - rank(b.cells[i].standing) })),
];

function detailsOf(row) {
  const line = document.createElement("tr");
  line.className = "details";
  const cell = add(line, "td");
  cell.colSpan = headings.length;
  add(cell, "p", row.path, "soft");
  for (const finding of row.findings) {
    const heading = add(cell, "h3", finding.distribution ? `${finding.distribution}: ` : "");
    add(heading, "span", `${finding.severity}[${finding.rule}]`, finding.severity);
    heading.append(`: ${finding.headline}${finding.baselined ? " (in the baseline)" : ""}`);
    add(cell, "pre", finding.details);
  }
  for (const [title, text] of [["Facts", row.facts], ["Libraries", row.tree]]) {
    if (!text) continue;
    add(cell, "h3", title);
    add(cell, "pre", text);
  }
  return line;
}

function addRow(row) {
  const line = add(rows, "tr", "", "input");
  const button = add(add(line, "td"), "button", `${row.name} ${row.version}`.trim());
  if (row.hasTwin) add(line.lastChild, "span", ` ${row.tag}`, "soft");
  button.title = row.path;
  button.setAttribute("aria-expanded", "false");
  button.addEventListener("click", () => {
    const open = button.getAttribute("aria-expanded") === "true";
    button.setAttribute("aria-expanded", String(!open));
    if (open) line.nextElementSibling.remove();
    else line.after(detailsOf(row));
  });
  add(line, "td", standings[row.standing], row.standing);
  add(line, "td", row.glibc);
  add(line, "td", row.cpu);
  const findings = add(line, "td");
  for (const kind of ["error", "warning", "note"]) {
    const number = tally(row, kind);
    if (number) add(findings, "span", `${counted(number, kind)} `, kind);
  }
  for (const cell of row.cells) add(line, "td", cell.text, cell.standing);
  // A narrow window has no headings beside the cells.
  headings.forEach((heading, i) => line.children[i].setAttribute("data-title", heading.title));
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

function sortBy(heading) {
  const sign = heading.cell.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const each of headings) each.cell.removeAttribute("aria-sort");
  heading.cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  order.selectedIndex = headings.indexOf(heading);
  report.rows.sort((a, b) => sign * heading.compare(a, b));
  filter();
}

function addTarget(target) {
  const card = add(document.getElementById("targets"), "section", "", "card");
  const heading = add(card, "h2", target.name);
  const column = report.columns.indexOf(target.name);
  const outcomes = groupBy(report.rows, (row) => (row.cells[column] ?? row).standing);
  for (const standing of ["unreadable", "fail", "unknown", "warning", "baselined", "ok"]) {
    const words = standing === "warning" ? "with warnings" : standings[standing];
    if (outcomes.has(standing)) add(heading, "span", `${outcomes.get(standing).length} ${words}`, standing);
  }
  add(card, "p", target.description + (target.stacks.length ? `. Picked for ${target.stacks.join(", ")}.` : ""), "soft");
  if (!target.toDo.length) return;
  add(card, "h3", "To do");
  const list = add(card, "ul");
  for (const [libraries, gain] of target.toDo) {
    const item = add(list, "li");
    add(item, "code", libraries);
    item.append(`: ${gain}`);
  }
  if (target.command) add(card, "pre", target.command, "command");
}

// Levels of different architectures cannot be compared, so each has a chart of its own.
function addCharts() {
  const family = (level) => level.split(/[-v]/)[0];
  const chart = (title, key, needy, targets) => needy.length && drawLevels(document.getElementById("charts"), {
    title, key, rows: needy, targets,
    choose(level) {
      search.value = `[${key}=${level}]`;
      filter();
      search.scrollIntoView();
    },
  });
  chart("The glibc that each wheel needs", "glibc", report.rows.filter((row) => row.glibc), report.targets);
  for (const [name, needy] of groupBy(report.rows.filter((row) => row.cpu), (row) => family(row.cpu)))
    chart("The CPU that each wheel needs", "cpu", needy,
      report.targets.filter((target) => !target.cpu || family(target.cpu) === name));
}

const releases = groupBy(report.rows, (row) => `${row.name} ${row.version}`);
for (const row of report.rows) {
  const findings = row.findings.flatMap((each) => [each.rule, each.distribution, each.headline, each.details]);
  row.text = [row.path, `[glibc=${row.glibc}] [cpu=${row.cpu}]`, row.facts, row.tree, ...findings].join("\n").toLowerCase();
  row.weight = 1e6 * tally(row, "error") + 1e3 * tally(row, "warning") + tally(row, "note");
  row.hasTwin = releases.get(`${row.name} ${row.version}`).length > 1;
}
for (const heading of headings) {
  heading.cell = add(columns, "th");
  heading.cell.textContent = heading.title;
  heading.cell.addEventListener("click", () => sortBy(heading));
  add(order, "option", heading.title);
}
order.addEventListener("change", () => sortBy(headings[order.selectedIndex]));
addImports(document.getElementById("imports"), report.broken, report.imports);
report.targets.forEach(addTarget);
addCharts();
for (const line of report.leftovers) add(document.getElementById("leftovers"), "li", line, "soft");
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
sortBy(headings[1]);
