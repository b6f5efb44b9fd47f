// The chart of what wheels need, and the way from an import to its culprit.

// One row for each level, highest first. A target is a line: it cannot serve what is above.
function drawLevels(parent, { title, key, rows, targets, choose }) {
  const levels = groupBy(rows, (row) => row[key]);
  const card = add(parent, "section", "", "card chart");
  add(card, "h2", title);
  const most = Math.max(...[...levels.values()].map((each) => each.length));
  const known = targets.filter((target) => target[key]);
  const lines = groupBy(known, (target) => target[key]);
  for (const level of [...new Set([...levels.keys(), ...lines.keys()])].sort(byNumbers).reverse()) {
    const serving = lines.get(level)?.map((target) => target.name);
    if (serving) add(card, "p", `${serving.join(", ")} ${serving.length > 1 ? "have" : "has"} ${level}`, "has");
    const wheels = levels.get(level);
    if (!wheels) continue;
    const isTooHigh = known.some((target) => byNumbers(target[key], level) < 0);
    const line = add(card, "button", "", isTooHigh ? "level over" : "level");
    line.title = `Show only the ${counted(wheels.length, "input")} at ${level}`;
    line.addEventListener("click", () => choose(level));
    add(line, "b", level);
    const bar = draw(line, "svg", { "aria-hidden": "true" });
    draw(bar, "rect", { width: `${Math.max(3, (100 * wheels.length) / most)}%`, height: "100%", rx: 2 });
    add(line, "span", wheels.length, "number");
    const names = [...new Set(wheels.map((row) => row.name))];
    add(line, "span", names.slice(0, 12).join(", ") + (names.length > 12 ? ", \u2026" : ""), "names");
  }
  const unknown = targets.filter((target) => !target[key]).map((target) => target.name);
  if (unknown.length) add(card, "p", `not known for ${unknown.join(", ")}`, "soft");
}

// The steps wrap as words do, so that a long way fits a narrow window.
function drawWay(parent, steps, culprit) {
  const way = add(parent, "ol", "", "way");
  way.setAttribute("aria-label", "From the import to the culprit");
  steps.forEach((step, i) => add(add(way, "li"), "code", step, i === 0 ? "start" : ""));
  if (culprit) add(add(way, "li"), "code", `culprit: ${culprit}`, "culprit");
  else way.lastChild.firstChild.className = "culprit";
}

