// A review's costly moves, each as its round and move.
const costly = rounds.flatMap((steps, r) => steps.flatMap((step, m) => (step.mark ? [[r, m]] : [])));
const order = ([r, m]) => r - round || m - move;
const jumps = {
  earlier: () => costly.findLast((place) => order(place) < 0),
  later: () => costly.find((place) => order(place) > 0),
};

drawMarks = ({ mark, actor }) => {
  const ahead = costly.filter((place) => order(place) > 0).length;
  const idle = costly.length ? `Costly moves to come: ${ahead} of ${costly.length}.` : "No move was costly.";
  document.querySelector(".review").classList.toggle("costly", Boolean(mark));
  byId("verdict").textContent = mark ? mark.verdict : "";
  byId("advice").textContent = mark ? mark.advice : idle;
  for (const [id, place] of Object.entries(jumps)) byId(id).disabled = !place();
  byId("ticks").innerHTML = costly.filter(([r]) => r === round)
    .map(([, m]) => `<i style="left: ${(100 * m) / lastMove()}%"></i>`).join("");
  for (const part of all(".better")) part.classList.remove("better");
  if (!mark) return;
  rows[actor].querySelector(`.hand [aria-label="${mark.tile}"]`)?.classList.add("better");
  rows[mark.aim]?.querySelector(".train").classList.add("better");
};

for (const [id, key] of [["earlier", "p"], ["later", "n"]]) {
  byId(id).onclick = keys[key] = keys[key.toUpperCase()] = () => jumps[id]() && go(...jumps[id]());
}
