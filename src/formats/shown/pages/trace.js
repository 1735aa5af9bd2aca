// Plays the recorded events. The moment is the number of events that have happened.

const pathLayer = drawBoard(part("board"));
const events = data.squares.length;
const SPEEDS = [1, 2, 4, 10, 30, 100, 1000, 10000];
const PROFILE_COLUMNS = 500;
const cursor = shape("line", { y1: 0, y2: squares.size });

const path = [];
let moment = 0;
let deadEnds = 0;
// While it plays, the request for the next frame.
let frame = null;

// Undefined for a move.
function reasonOf(event) {
  return data.reasons[data.causes[event] - 1];
}

function happen(event, isUndone) {
  const reason = reasonOf(event);
  if (Boolean(reason) === isUndone) path.push(data.squares[event]);
  else path.pop();
  if (reason?.isDeadEnd) deadEnds += isUndone ? -1 : 1;
}

function goTo(wanted) {
  const target = Math.min(Math.max(wanted, 1), events);
  while (moment < target) happen(moment++, false);
  while (moment > target) happen(--moment, true);
  draw();
}

function hasTour() {
  return moment === events && !data.isCutShort && data.noTour === null;
}

function drawPath(square, reason) {
  const shapes = pathShapes(path);
  if (reason) {
    if (path.length > 0) shapes.unshift(lineBetween(path.at(-1), square, "undone"));
    shapes.push(ring(square, 27, "left"), shape("text", { ...centre(square), class: "cross" }, "×"));
    shapes.push(...reason.squares.map((index) => ring(index, 33, "blamed")));
  }
  pathLayer.replaceChildren(...shapes);
}

function draw() {
  const square = data.squares[moment - 1];
  const reason = reasonOf(moment - 1);
  const name = squares.get(square)?.name;
  drawPath(square, reason);
  part("message").className = reason ? "back" : hasTour() ? "tour" : "";
  if (reason) {
    say("event", `${reason.isDeadEnd ? "Dead end: back" : "Back"} from ${name}`);
    say("reason", `${reason.words[0].toUpperCase()}${reason.words.slice(1)}.`);
  } else {
    say("event", events === 0 ? "No move is made" : `${path.length === 1 ? "Start on" : "Move to"} ${name}`);
    say("reason", hasTour() ? "That completes a tour." : "");
  }
  say("depth", `${path.length} of ${squares.size}`);
  say("dead-ends", grouped(deadEnds));
  say("moment", grouped(moment));
  part("slider").value = moment;
  for (const end of ["x1", "x2"]) cursor.setAttribute(end, moment - 0.5);
}

// The most squares that the path has in each stretch of the search.
function drawProfile() {
  const stretch = Math.ceil(events / PROFILE_COLUMNS);
  let outline = `M0 ${squares.size}`;
  let depth = 0;
  for (let first = 0; first < events; first += stretch) {
    const end = Math.min(first + stretch, events);
    let deepest = 0;
    for (let event = first; event < end; event++) {
      depth += data.causes[event] ? -1 : 1;
      deepest = Math.max(deepest, depth);
    }
    outline += `V${squares.size - deepest}H${end}`;
  }
  part("profile").setAttribute("viewBox", `0 0 ${Math.max(events, 1)} ${squares.size}`);
  part("profile").append(shape("path", { d: `${outline}V${squares.size}Z` }), cursor);
}

function pause() {
  cancelAnimationFrame(frame);
  frame = null;
  say("play", "Play");
  part("message").setAttribute("aria-live", "polite");
}

function play() {
  if (moment === events) goTo(1);
  let before = performance.now();
  let due = 0;
  const tick = (now) => {
    // A page that was hidden does not make up for the lost time.
    due += (Math.min(Math.max(now - before, 0), 250) / 1000) * Number(part("speed").value);
    before = now;
    if (due >= 1) goTo(moment + Math.floor(due));
    due %= 1;
    if (moment === events) pause();
    else frame = requestAnimationFrame(tick);
  };
  frame = requestAnimationFrame(tick);
  say("play", "Pause");
  part("message").setAttribute("aria-live", "off");
}

function stopAt(wanted) {
  pause();
  goTo(wanted);
}

function nextDeadEnd() {
  let event = moment;
  while (event < events && !reasonOf(event)?.isDeadEnd) event++;
  return event + 1;
}

const actions = {
  play: () => (frame === null ? play() : pause()),
  back: () => stopAt(moment - 1),
  forth: () => stopAt(moment + 1),
  "dead-end": () => stopAt(nextDeadEnd()),
};
const keys = {
  " ": actions.play,
  ArrowLeft: actions.back,
  ArrowRight: actions.forth,
  PageUp: actions.back,
  PageDown: actions.forth,
  Home: () => stopAt(1),
  End: () => stopAt(events),
  d: actions["dead-end"],
  D: actions["dead-end"],
};

function pressKey(event) {
  const isTheControlsOwn = event.target.matches(event.key === " " ? "button, select" : "select");
  if (!keys[event.key] || isTheControlsOwn || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
}

function ending() {
  if (data.isCutShort) return `The search goes on, but this page was cut after ${counted(events, "event")}.`;
  if (data.noTour !== null) return `There is no tour: ${data.noTour}.`;
  return `The search finds a tour after ${counted(events, "event")}.`;
}

entitle(`A search for one of the ${data.query}`);
say("events", `of ${counted(events, "event")}`);
say("ending", ending());
for (const speed of [...new Set([...SPEEDS, data.speed])].sort((a, b) => a - b)) {
  part("speed").add(new Option(`${grouped(speed)} a second`, speed, false, speed === data.speed));
}
for (const [id, action] of Object.entries(actions)) part(id).addEventListener("click", action);
part("slider").min = Math.min(events, 1);
part("slider").max = events;
part("slider").addEventListener("input", () => stopAt(part("slider").valueAsNumber));
document.addEventListener("keydown", pressKey);
drawProfile();
stopAt(1);
if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
