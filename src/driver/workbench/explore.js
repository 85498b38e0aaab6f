// Shows the versions that explore.rs records. All text goes in through textContent, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const histories = [...Map.groupBy(data.versions, (version) => version.symbol).values()];
const activeSpans = new Set(data.active.map(String));

const isActive = (line) => activeSpans.has(String(line.span));
const hasActive = (block) => block.lines.some(isActive);
const selectedHistory = () => histories[byId("function").selectedIndex];
const showsDiff = () => byId("diff").getAttribute("aria-pressed") === "true";

function row(text, classes = "", place = null) {
  const element = document.createElement("div");
  element.textContent = text;
  element.className = classes;
  if (place) element.dataset.place = place.join(":");
  return element;
}

function fill(element, children) {
  element.replaceChildren();
  for (const child of children) element.append(child);
}

function showSource([file, line]) {
  byId("file").textContent = data.files[file].name;
  const rows = data.files[file].text.split("\n").map((text, index) => row(text, "", [file, index + 1]));
  rows.forEach((element, index) => (element.dataset.number = index + 1));
  fill(byId("source"), rows);
  byId("source").scrollTop = rows[line - 1].offsetTop - rows[0].offsetTop - 40;
}

function listing(version) {
  const lines = version.blocks.flatMap((block) => [
    row(block.label, "label"),
    ...block.lines.map((line) => row(line.text, isActive(line) ? "active" : "", line.place)),
  ]);
  return [row(version.header, "faint"), ...lines];
}

function changes(version) {
  if (version.diff === null) return [row("This is the first version of the function.", "faint")];
  const classes = { "+": "added", "-": "removed", "@": "faint" };
  return version.diff.split("\n").map((text) => row(text, classes[text[0]]));
}

// Puts each block one rank below its lowest predecessor, back edges aside.
function layOut(blocks) {
  const order = [];
  const seen = new Set([0]);
  const stack = [[0, 0]];
  while (stack.length) {
    const top = stack.at(-1);
    const next = blocks[top[0]].successors[top[1]++];
    if (next === undefined) order.push(stack.pop()[0]);
    else if (!seen.has(next)) stack.push([next, 0]), seen.add(next);
  }
  const ranks = blocks.map(() => 0);
  const placed = new Set();
  for (const block of order.reverse()) {
    placed.add(block);
    for (const next of blocks[block].successors) {
      if (!placed.has(next)) ranks[next] = Math.max(ranks[next], ranks[block] + 1);
    }
  }
  const widths = [];
  return ranks.map((rank) => {
    widths[rank] = (widths[rank] ?? 0) + 1;
    return { x: 76 * widths[rank] - 6, y: 56 * rank + 24 };
  });
}

function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  fill(element, children);
  return element;
}

function edge(from, to) {
  const isBack = to.y <= from.y;
  const bow = to.y - from.y > 56 && to.x === from.x ? 60 : 0;
  const d = isBack
    ? `M${from.x - 27},${from.y + 4} C${from.x - 72},${from.y + 4} ${to.x - 72},${to.y - 4} ${to.x - 27},${to.y - 4}`
    : `M${from.x},${from.y + 13} C${from.x + bow},${from.y + 32} ${to.x + bow},${to.y - 32} ${to.x},${to.y - 13}`;
  return shape("path", { d, class: isBack ? "back" : "", "marker-end": "url(#arrow)" });
}

function graph(blocks) {
  const places = layOut(blocks);
  const extent = (axis) => places.reduce((most, place) => Math.max(most, place[axis]), 0) + 60;
  const arrow = { id: "arrow", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" };
  const svg = shape("svg", { width: extent("x"), height: extent("y") }, shape("marker", arrow, shape("path", { d: "M0,1 L7,4 L0,7 z" })));
  blocks.forEach((block, index) => block.successors.forEach((next) => svg.append(edge(places[index], places[next]))));
  blocks.forEach((block, index) => {
    const { x, y } = places[index];
    const box = shape("rect", { x: x - 27, y: y - 13, width: 54, height: 26, rx: 5 });
    const node = shape("g", { class: hasActive(block) ? "active" : "" }, box, shape("text", { x, y }, `bb${index}`));
    node.onclick = () => byId("sil").querySelectorAll(".label")[index]?.scrollIntoView();
    svg.append(node);
  });
  return svg;
}

function showVersion() {
  const index = byId("version").selectedIndex;
  const version = selectedHistory()[index];
  fill(byId("sil"), showsDiff() ? changes(version) : listing(version));
  fill(byId("graph"), [graph(version.blocks)]);
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === selectedHistory().length - 1;
}

function showFunction() {
  fill(byId("version"), selectedHistory().map((version, index) => new Option(`${index + 1}. ${version.pass}`)));
  showSource(selectedHistory()[0].place ?? [0, 1]);
  showVersion();
}

function step(offset) {
  const index = byId("version").selectedIndex + offset;
  if (index < 0 || index >= selectedHistory().length) return;
  byId("version").selectedIndex = index;
  showVersion();
}

// Marks a source line and the instructions that came from it. With `follow`, scrolls the other pane there.
function link(event, follow) {
  const place = event.target.dataset.place;
  if (!place) return;
  document.querySelectorAll(".linked").forEach((element) => element.classList.remove("linked"));
  const linked = [...document.querySelectorAll(`[data-place="${place}"]`)];
  linked.forEach((element) => element.classList.add("linked"));
  if (follow) linked.find((element) => element.parentNode !== event.currentTarget)?.scrollIntoView({ block: "center" });
}

function start() {
  fill(byId("function"), histories.map(([first]) => new Option(first.title)));
  const activeLines = (version) => version.blocks.flatMap((block) => block.lines).filter(isActive).length;
  const activity = histories.map(([first]) => (first.pass === data.versions[0].pass ? activeLines(first) : 0));
  byId("function").selectedIndex = activity.reduce((most, count, index) => (count > activity[most] ? index : most), 0);
  byId("function").onchange = showFunction;
  byId("version").onchange = showVersion;
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("diff").onclick = () => {
    byId("diff").setAttribute("aria-pressed", !showsDiff());
    showVersion();
  };
  document.onkeydown = (event) => event.target.tagName === "SELECT" || step({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? Infinity);
  for (const pane of [byId("source"), byId("sil")]) {
    pane.onmouseover = (event) => link(event, false);
    pane.onclick = (event) => link(event, true);
  }
  showFunction();
}

if (histories.length) start();
else fill(byId("sil"), [row("The input defines no function.", "faint")]);
