const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const rows = all("section");
// The page stores only what changes at each step.
const rounds = JSON.parse(byId("rounds").textContent).map((changes) => {
  let step = {};
  return changes.map((change) => (step = { ...step, ...change }));
});
let round = 0, move = 0, addressRetry, drawMarks;

const lastMove = () => rounds[round].length - 1;
const tag = (text, kind = "") => `<span class="tag ${kind}">${text}</span>`;
const differs = (one, other) => JSON.stringify(one) !== JSON.stringify(other);

// Most of the table is as it was, and a phone is slow to draw hundreds of pips again.
function fill(element, html) {
  if (element.drawn !== html) element.innerHTML = element.drawn = html;
}

function drawTrain(row, step, before) {
  const tiles = step[`train${row}`], [, hasMarker, skips, owes] = step[`seat${row}`] ?? [];
  const end = tiles.length ? tiles.at(-1).split("-")[1] : step.engine;
  const demand = step.openDoubles.includes(row) ? tag(`cover the double ${end}`, "alert") : tag(`needs ${end}`);
  const tags = [
    step.scores.length ? "" : demand,
    hasMarker ? tag("marker up", "marker") : "",
    skips ? tag(skips > 1 ? `Skip × ${skips}` : "Skip", "alert") : "",
    owes ? tag(`owes ${owes}`, "alert") : "",
    step.winners.includes(row) ? tag("Winner", "winner") : "",
  ];
  const train = rows[row].querySelector(".train");
  const laid = tiles.map((tile, place) => domino(tile, tile !== before[`train${row}`][place]));
  fill(train, `${laid.join("")}<span class="tags">${tags.join("")}</span>`);
  train.classList.toggle("changed", row === step.actor || differs(step[`seat${row}`], before[`seat${row}`]));
}

function drawPlayer(seat, step, before) {
  const tiles = step[`hand${seat}`], held = [...before[`hand${seat}`]], [total] = step[`seat${seat}`];
  const isNew = (tile) => !held.includes(tile) || !held.splice(held.indexOf(tile), 1);
  const hand = rows[seat].querySelector(".hand");
  hand.classList.toggle("changed", seat === step.actor || differs(tiles, held));
  hand.querySelector(".count").textContent = tiles.length === 1 ? "1 tile" : `${tiles.length} tiles`;
  fill(hand.querySelector(".tiles"), tiles.map((tile) => domino(tile, isNew(tile))).join(""));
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
  drawMarks?.(step);
}

// A table too tall for the screen shows only the open end of each train, and then smaller tiles.
function fit() {
  const table = document.querySelector("main"), footer = document.querySelector("footer");
  const controls = footer.offsetLeft ? 0 : footer.offsetHeight;  // on a short screen they stand aside
  document.documentElement.style.scrollPaddingBottom = `${controls}px`;
  table.className = "";
  for (const saving of ["tight", "small"]) {
    if (table.offsetTop + table.offsetHeight > innerHeight - controls) table.classList.add(saving);
  }
  for (const train of all(".train")) train.scrollLeft = train.scrollWidth;
}

// What matters most comes last, so that it stays in view if not everything can.
function revealChanges() {
  for (const selector of [".changed", ".train.better", "main .domino.better", ".hand .fresh", ".train .fresh", ".winner"]) {
    for (const part of all(selector)) part.scrollIntoView({ block: "nearest" });
  }
}

// A browser ignores or refuses a rush of new addresses, as when a key is held down.
function writeAddress() {
  const address = `#round=${byId("round").value}&step=${Math.max(rounds[round][move].step, 0)}`;
  clearTimeout(addressRetry);
  addressRetry = setTimeout(() => location.hash === address || writeAddress(), 1000);
  try { history.replaceState(null, "", address); } catch { /* the retry will do it */ }
}

function followAddress() {
  const [, number, unit, place] = location.hash.match(/^#round=(\d+)&(step|move)=(\d+)$/) ?? [];
  const toRound = [...byId("round").options].findIndex((option) => option.value === number);
  if (toRound < 0) return;
  go(toRound, unit === "move" ? +place : rounds[toRound].findLastIndex(({ step }) => step <= place));
}

function go(toRound, toMove) {
  if (!(toRound in rounds)) return;
  round = toRound;
  move = Math.min(toMove, lastMove());
  draw();
  fit();
  revealChanges();
  writeAddress();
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
try {
  byId("numerals").checked = localStorage.getItem("mtsim-numerals") === "true";
  byId("numerals").onchange = (event) => localStorage.setItem("mtsim-numerals", event.target.checked);
} catch { /* the browser keeps nothing for this page */ }
window.onhashchange = followAddress;
window.onresize = fit;
history.scrollRestoration = "manual";
