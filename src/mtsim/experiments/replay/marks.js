// A review's costly moves, each as its round and move.
const costly = rounds.flatMap((steps, r) => steps.flatMap((step, m) => (step.mark ? [[r, m]] : [])));
const costAt = ([r, m]) => rounds[r][m].mark.cost;
const highestCost = Math.max(...costly.map(costAt));
const tickSize = (cost) => 0.5 + Math.sqrt(cost / highestCost);
const order = ([r, m]) => r - round || m - move;
const jumps = {
  earlier: () => costly.findLast((place) => order(place) < 0),
  later: () => costly.find((place) => order(place) > 0),
};

drawMarks = ({ mark, actor, step }) => {
  const ahead = costly.filter((place) => order(place) > 0).length;
  const idle = costly.length ? `Costly moves to come: ${ahead} of ${costly.length}.` : "No move was costly.";
  document.querySelector(".review").classList.toggle("costly", Boolean(mark));
  byId("verdict").textContent = mark ? mark.verdict : "";
  for (const link of all(".costliest a")) {
    link.ariaCurrent = link.hash === `#round=${byId("round").value}&step=${step}` ? "true" : null;
  }
  byId("advice").textContent = mark ? mark.advice : idle;
  for (const [id, place] of Object.entries(jumps)) byId(id).disabled = !place();
  byId("ticks").innerHTML = costly.filter(([r]) => r === round)
    .map(([r, m]) => `<i style="left: ${(100 * m) / lastMove()}%; scale: ${tickSize(costAt([r, m]))}"></i>`).join("");
  for (const part of all(".better")) part.classList.remove("better");
  // The better move's tile may be the one just played, so it is drawn beside the advice too.
  const tiles = mark ? [mark.tile, mark.gift].filter(Boolean) : [];
  byId("better").innerHTML = tiles.map((tile) => domino(tile)).join("") || (mark ? tag("pass") : "");
  if (!mark) return;
  const held = tiles.map((tile) => rows[actor].querySelector(`.hand [aria-label="${tile}"]`));
  for (const part of [...held, ...byId("better").children]) part?.classList.add("better");
  rows[mark.aim]?.querySelector(".train").classList.add("better");
};

for (const [id, key] of [["earlier", "p"], ["later", "n"]]) {
  byId(id).onclick = keys[key] = keys[key.toUpperCase()] = () => jumps[id]() && go(...jumps[id]());
}
