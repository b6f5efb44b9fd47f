"use strict";
// Text from an input only ever becomes textContent.

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

// The parser gives an <svg> its namespace, so the page need not name an address.
const svgNamespace = new DOMParser().parseFromString("<svg></svg>", "text/html").body.firstChild.namespaceURI;

function draw(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(svgNamespace, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

// Map.groupBy is too new for the browsers of long-term releases.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

function counted(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

// 2.9 comes before 2.28, and x86-64 before x86-64-v2.
const byNumbers = new Intl.Collator("en", { numeric: true }).compare;

