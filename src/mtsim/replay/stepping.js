const byId = (id) => document.getElementById(id);
const rows = [...document.querySelectorAll("section")];
// The page stores only what changes at each step.
const rounds = JSON.parse(byId("rounds").textContent).map((changes) => {
  let step = {};
  return changes.map((change) => (step = { ...step, ...change }));
});
let round = 0, move = 0;

const lastMove = () => rounds[round].length - 1;
const tag = (text, kind = "") => `<span class="tag ${kind}">${text}</span>`;

function drawTrain(row, step, before) {
  const tiles = step[`train${row}`], [, hasMarker, skips] = step[`seat${row}`] ?? [];
  const end = tiles.length ? tiles.at(-1).split("-")[1] : step.engine;
  rows[row].querySelector(".train").innerHTML = [
    ...tiles.map((tile, place) => domino(tile, tile !== before[`train${row}`][place])),
    step.openDouble === row ? tag(`cover the double ${end}`, "alert") : tag(`needs ${end}`),
    hasMarker ? tag("marker up", "marker") : "",
    skips ? tag(skips > 1 ? `Skip × ${skips}` : "Skip", "alert") : "",
  ].join("");
}

function drawPlayer(seat, step, before) {
  const held = [...before[`hand${seat}`]], [total] = step[`seat${seat}`];
  const isNew = (tile) => !held.includes(tile) || !held.splice(held.indexOf(tile), 1);
  rows[seat].querySelector(".hand").innerHTML =
    step[`hand${seat}`].map((tile) => domino(tile, isNew(tile))).join("");
  rows[seat].querySelector(".total").textContent =
    `${total} pts` + (step.scores.length ? ` (+${step.scores[seat]})` : "");
}

function draw() {
  const step = rounds[round][move], before = rounds[round][move - 1] ?? step;
  rows.forEach((section, row) => {
    section.classList.toggle("acting", row === step.actor);
    drawTrain(row, step, before);
    if (`hand${row}` in step) drawPlayer(row, step, before);
  });
  byId("engine").innerHTML = domino(`${step.engine}-${step.engine}`);
  for (const id of ["boneyard", "direction", "when"]) byId(id).textContent = step[id];
  byId("lines").textContent = step.lines.join(" ");
  byId("round").selectedIndex = round;
  Object.assign(byId("step"), { max: lastMove(), value: move });
  byId("back").disabled = round === 0 && move === 0;
  byId("next").disabled = round === rounds.length - 1 && move === lastMove();
}

function go(toRound, toMove) {
  if (!(toRound in rounds)) return;
  round = toRound;
  move = Math.min(toMove, lastMove());
  draw();
  document.querySelector(".acting")?.scrollIntoView({ block: "nearest" });
}

const buttons = {
  start: () => go(round, 0),
  back: () => (move > 0 ? go(round, move - 1) : go(round - 1, Infinity)),
  next: () => (move < lastMove() ? go(round, move + 1) : go(round + 1, 0)),
  end: () => go(round, Infinity),
};
const keys = {
  Home: buttons.start, ArrowLeft: buttons.back, ArrowRight: buttons.next, End: buttons.end,
  PageUp: () => go(round - 1, 0), PageDown: () => go(round + 1, 0),
};
for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
byId("round").onchange = (event) => go(event.target.selectedIndex, 0);
byId("step").oninput = (event) => go(round, event.target.valueAsNumber);
document.onkeydown = (event) => {
  if (!(event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
};
draw();
