// The top of the page: which imports work, and the way from each broken one to its culprit.

function addBrokenImport(parent, cause) {
  const item = add(parent, "article", "", "cause");
  add(item, "h3", cause.lead, cause.severity);
  const headline = add(item, "p");
  add(headline, "span", `${cause.severity}[${cause.rule}]`, cause.severity);
  headline.append(` in ${cause.holders}: ${cause.headline}`);
  if (cause.way.length) drawWay(item, cause.way, cause.culprit);
  for (const line of cause.advice) add(item, "p", line.trim(), "command");
}

function addModules(parent, title, imports) {
  if (!imports.length) return;
  const list = add(parent, "details");
  list.open = imports.length <= 30 || imports.some((each) => each.isAsked);
  add(list, "summary", title);
  const names = add(list, "p", "", "modules");
  for (const each of imports.sort((a, b) => b.isAsked - a.isAsked))
    add(names, "code", each.module, each.isAsked ? "asked" : "");
}

function addImports(parent, broken, imports) {
  if (!broken.length && !imports.length) return;
  const mostOpen = 5;
  const card = add(parent, "section", "", "card");
  const heading = add(card, "h2", "Imports");
  const outcomes = groupBy(imports, (each) => each.outcome);
  for (const [outcome, one, several, style] of [
    ["fails", "fails", "fail", "fail"], ["unknown", "unknown", "unknown", "unknown"], ["works", "works", "work", "ok"],
  ]) {
    const number = outcomes.get(outcome)?.length;
    if (number) add(heading, "span", `${number} ${number === 1 ? one : several}`, style);
  }
  for (const cause of broken.slice(0, mostOpen)) addBrokenImport(card, cause);
  if (broken.length > mostOpen) {
    const rest = add(card, "details");
    add(rest, "summary", counted(broken.length - mostOpen, "more cause"));
    rest.addEventListener("toggle", () => broken.slice(mostOpen).forEach((each) => addBrokenImport(rest, each)),
      { once: true });
  }
  addModules(card, "Imports that are unknown", outcomes.get("unknown") ?? []);
  addModules(card, "Imports that work", outcomes.get("works") ?? []);
  addModules(card, "Imports that fail by design, or whose fault is ignored", outcomes.get("excused") ?? []);
}

