// What both pages have: the recorded data, and a board. Text is only ever set as text.

const data = JSON.parse(document.getElementById("data").textContent);
const squares = new Map(data.board.squares.map((square) => [square.index, square]));
// The side of a square, in the units of the board's drawing.
const SIDE = 100;

function part(id) {
  return document.getElementById(id);
}

function say(id, text) {
  part(id).textContent = text;
}

function entitle(title) {
  document.title = title;
  say("title", title);
}

function grouped(number) {
  return number.toLocaleString("en-US");
}

function counted(number, noun) {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function centre(index) {
  const { x, y } = squares.get(index);
  return { x: SIDE * (x + 0.5), y: SIDE * (y + 0.5) };
}

function lineBetween(from, to, className) {
  const [a, b] = [centre(from), centre(to)];
  return shape("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, class: className });
}

function ring(index, radius, className) {
  const { x, y } = centre(index);
  return shape("circle", { cx: x, cy: y, r: radius, class: className });
}

// Draws the squares into `svg`, and returns an empty layer above them.
function drawBoard(svg) {
  const { isGraph, edges } = data.board;
  const extent = (axis) => SIDE * (1 + Math.max(...data.board.squares.map((square) => square[axis])));
  svg.setAttribute("viewBox", `-4 -4 ${extent("x") + 8} ${extent("y") + 8}`);
  for (const [from, to] of edges) svg.append(lineBetween(from, to, "edge"));
  for (const { index, name, x, y, isDark, clue } of squares.values()) {
    const [left, top] = [SIDE * x, SIDE * y];
    const className = `square ${isDark ? "dark" : ""} ${clue ? "clue" : ""}`;
    const square = shape("rect", { x: left, y: top, width: SIDE, height: SIDE, rx: isGraph ? 20 : 0, class: className });
    square.append(shape("title", {}, name));
    const letters = [...name];
    const label = letters.length > 9 ? `${letters.slice(0, 8).join("")}…` : name;
    svg.append(square, shape("text", { x: left + 6, y: top + 13, class: "name" }, label));
    if (clue) svg.append(shape("text", { ...centre(index), class: "given" }, clue));
  }
  return svg.appendChild(shape("g", {}));
}

// The shapes of a path, with the number of each step.
function pathShapes(path) {
  const points = path.map(centre).map(({ x, y }) => `${x},${y}`);
  const stops = path.flatMap((index, depth) => {
    const here = depth === path.length - 1 ? "here" : "";
    return [ring(index, 27, `stop ${here}`), shape("text", { ...centre(index), class: `step ${here}` }, depth + 1)];
  });
  return [shape("polyline", { points: points.join(" "), class: "path" }), ...stops];
}
