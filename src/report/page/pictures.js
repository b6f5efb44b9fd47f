// The chart of what wheels need, and the graph of how an import comes to what is missing.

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

// Paths that start alike share their nodes. Each step stands under the one before, so that long names fit.
function drawPaths(parent, paths) {
  const [indent, rowHeight, boxHeight, letterWidth, padding] = [26, 32, 24, 7.3, 8];
  const top = new Map();
  for (const path of paths) path.reduce((node, step) => node.get(step) ?? node.set(step, new Map()).get(step), top);
  const svg = draw(add(parent, "div", "", "graph"), "svg", { role: "img", "aria-label": "From the import to what is missing" });
  let [row, width] = [0, 0];
  function place(nodes, depth, parentRow) {
    for (const [label, children] of nodes) {
      const [x, y, own] = [depth * indent + 1, row * rowHeight + 1, row++];
      const boxWidth = label.length * letterWidth + 2 * padding;
      if (depth > 0) {
        const start = `M${x - indent / 2} ${parentRow * rowHeight + boxHeight + 1}`;
        draw(svg, "path", { d: `${start}V${y + boxHeight / 2}H${x}m-5 -3l5 3l-5 3` });
      }
      const node = draw(svg, "g", { class: depth === 0 ? "start" : children.size ? "" : "missing" });
      draw(node, "rect", { x, y, width: boxWidth, height: boxHeight, rx: 5 });
      draw(node, "text", { x: x + padding, y: y + 16 }, label);
      width = Math.max(width, x + boxWidth + 1);
      place(children, depth + 1, own);
    }
  }
  place(top, 0, 0);
  svg.setAttribute("width", width);
  svg.setAttribute("height", row * rowHeight);
}

