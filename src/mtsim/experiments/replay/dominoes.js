// Each number's pips, row by row, and the colour that tells it from its neighbours.
const FACES = [
  ["", "#555"], ["o", "#0277bd"], ["..o ... o..", "#2e7d32"], ["..o .o. o..", "#c62828"],
  ["o.o ... o.o", "#6d4c41"], ["o.o .o. o.o", "#1a3a9c"], ["ooo ... ooo", "#a66f00"],
  ["ooo .o. ooo", "#8e24aa"], ["ooo o.o ooo", "#00796b"], ["ooo ooo ooo", "#311b5e"],
  ["oooo o..o oooo", "#d84f00"], ["oooo ooo oooo", "#8a1538"], ["oooo oooo oooo", "#455a64"],
  ["oooo oo o oo oooo", "#558b2f"], ["oooo ooo ooo oooo", "#c2185b"],
  ["oooo oooo ooo oooo", "#1565c0"], ["oooo oooo oooo oooo", "#5d4037"],
  ["oooo ooo ooo ooo oooo", "#00838f"], ["oooo ooo oooo ooo oooo", "#212121"],
];
const HALF = 100, INSET = 21;

function spread(index, count) {
  return count === 1 ? HALF / 2 : INSET + (index * (HALF - 2 * INSET)) / (count - 1);
}

function half(number, left) {
  const [pattern, colour] = FACES[number], rows = pattern.split(" ");
  const radius = number <= 9 ? 10.5 : number <= 12 ? 8.5 : 7;
  const pips = rows.flatMap((row, y) => [...row].map((mark, x) => mark === "o"
    ? `<circle cx="${spread(x, row.length)}" cy="${spread(y, rows.length)}" r="${radius}"/>` : ""));
  const numeral = `<text class="numeral" x="${HALF / 2}" y="${HALF / 2}">${number}</text>`;
  return `<g transform="translate(${left})" fill="${colour}">${pips.join("")}${numeral}</g>`;
}

const LONGEST_WORD = 7;
const squeeze = (word) => (word.length > LONGEST_WORD ? ` textLength="${1.8 * HALF}" lengthAdjust="spacingAndGlyphs"` : "");

// `name` is "12-5", "wild:12-5", a word, or "?" for a tile that lies face down.
function domino(name, isFresh) {
  const ends = name.match(/(\d+)-(\d+)/), isDown = name === "?", label = isDown ? "hidden" : name;
  const kinds = [isDown && "down", /^wild(:|$)/.test(name) && "wild", isFresh && "fresh"];
  const face = ends
    ? `${half(+ends[1], 0)}<line x1="${HALF}" x2="${HALF}" y1="10" y2="90"/>${half(+ends[2], HALF)}`
    : `<text class="word" x="${HALF}" y="${HALF / 2}"${squeeze(name)}>${name.toUpperCase()}</text>`;
  return `<svg class="domino ${kinds.filter(Boolean).join(" ")}" viewBox="0 0 ${2 * HALF} ${HALF}"
    role="img" aria-label="${label}"><title>${label}</title>${isDown ? "" : face}</svg>`;
}
