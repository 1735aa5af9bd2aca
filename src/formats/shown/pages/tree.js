// Draws the cut and the timetable that the two sliders choose.

const openingLayer = drawBoard(part("board"));
// A bar is at least this part of its chart, so that none is lost from sight.
const LEAST = 1 / 400;
let chosen = null;

function percent(share) {
  return `${Number((100 * share).toPrecision(2))}%`;
}

function currentCut() {
  return data.cuts[part("depth").valueAsNumber];
}

function bar(subtree, className, x, y, width, height) {
  const largest = subtree === currentCut().largest ? "largest" : "";
  return shape("rect", { x, y, width, height, class: `bar ${className} ${largest}`, "data-subtree": subtree ?? "" });
}

function drawSizes(cut) {
  const nodesOf = (subtree) => cut.details[subtree][2];
  const gap = cut.sizes.length > 200 ? 0 : 0.1;
  const bars = cut.sizes.map((subtree, place) => {
    const height = Math.max(nodesOf(subtree) / nodesOf(cut.largest), 4 * LEAST);
    return bar(subtree, "", place + gap, 1 - height, 1 - 2 * gap, height);
  });
  part("sizes").setAttribute("viewBox", `0 0 ${Math.max(bars.length, 1)} 1`);
  part("sizes").replaceChildren(...bars);
  say("sizes-note", cut.group > 1 ? `A bar is the largest of ${grouped(cut.group)} in a row.` : "In nodes, in the order of the search.");
}

function drawTimeline(timetable) {
  const drawn = new Array(timetable.threads).fill(0);
  const gap = timetable.threads > 32 ? 0 : 0.07;
  const bars = timetable.bars.map(([thread, start, length, first, subtrees]) => {
    const shade = drawn[thread]++ % 2 ? "pale" : "";
    return bar(subtrees === 1 ? first : null, shade, start, thread + gap, length, 1 - 2 * gap);
  });
  part("timeline").setAttribute("viewBox", `0 0 ${data.ticks} ${timetable.threads}`);
  part("timeline").replaceChildren(...bars);
  const isGrouped = timetable.bars.some((bar) => bar[4] > 1);
  const row = timetable.isReplay ? "A replay, with a row for each worker." : "As measured, with a row for each thread.";
  say("timeline-note", `${row} ${isGrouped ? "Small subtrees share bars." : "Gaps are idle time."}`);
  say("length", timetable.length);
}

function choose(subtree) {
  const cut = currentCut();
  chosen = subtree;
  for (const element of document.querySelectorAll(".bar")) {
    element.classList.toggle("chosen", element.dataset.subtree === String(subtree));
  }
  if (subtree === null) {
    say("chosen", "There is no subtree");
    say("opening", "");
    say("details", "Every path ends before this depth.");
    openingLayer.replaceChildren();
    return;
  }
  const [opening, weight, nodes, tours] = cut.details[subtree];
  const share = percent(nodes / cut.nodesBelow);
  const images = weight > 1 ? ` By symmetry it stands for ${weight} openings.` : "";
  say("chosen", `Subtree ${subtree}${subtree === cut.largest ? ", the largest" : ""}`);
  say("opening", `It begins ${opening.map((index) => squares.get(index).name).join(" ")}.`);
  say("details", `It has ${counted(nodes, "node")}, or ${share} of all, and ${counted(tours, "tour")}.${images}`);
  openingLayer.replaceChildren(...pathShapes(opening));
}

function draw() {
  const cut = currentCut();
  const timetable = cut.timetables[part("workers").valueAsNumber];
  say("subtitle", `Searched ${cut.savings}`);
  say("depth-words", cut.depth);
  say("workers-words", timetable.words);
  part("depth").setAttribute("aria-valuetext", cut.depth);
  part("workers").setAttribute("aria-valuetext", timetable.words);
  say("count", grouped(cut.count));
  say("nodes", grouped(cut.nodes));
  say("subtrees", grouped(cut.subtrees));
  say("largest", percent(cut.largestShare));
  say("best", `${cut.bestSpeedUp.toFixed(1)}×`);
  say("speed-up", `${timetable.speedUp.toFixed(1)}×`);
  say("speed-up-words", `on ${counted(timetable.threads, timetable.isReplay ? "worker" : "thread")}`);
  drawSizes(cut);
  drawTimeline(timetable);
  choose(chosen);
}

function chooseByKey(event) {
  const { sizes } = currentCut();
  const next = {
    ArrowRight: sizes.find((subtree) => subtree > chosen),
    ArrowLeft: sizes.findLast((subtree) => subtree < chosen),
    Home: sizes.at(0),
    End: sizes.at(-1),
  }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  choose(next);
}

function showDepth() {
  chosen = currentCut().largest;
  draw();
}

for (const chart of [part("sizes"), part("timeline")]) {
  chart.addEventListener("keydown", chooseByKey);
  chart.addEventListener("click", ({ target }) => {
    if (target.dataset.subtree) choose(Number(target.dataset.subtree));
  });
}
entitle(`The search for the ${data.query}`);
part("depth").max = data.cuts.length - 1;
part("depth").disabled = data.cuts.length === 1;
part("depth").addEventListener("input", showDepth);
part("workers").max = data.cuts[0].timetables.length - 1;
part("workers").value = data.firstTimetable;
part("workers").addEventListener("input", draw);
showDepth();
