"""A strategy that follows card.md and nothing else. Whatever the card leaves open goes by chance."""

from mtsim import MEXICAN, NONE, CompiledStrategy, Kind, is_word

#: The card's lines, by number.
LINES = {
    (CHAIN := 1): "Keep your chain whole",
    (SPARES := 2): "Spares before the chain",
    (HEAVY := 3): "Heaviest first",
    (BIG_HANDS := 4): "Leave a big hand stuck",
    (KEEP_WORDS := 5): "Keep words for when you are stuck",
    (ORDER := 6): "Spend the cheap words first",
    (TWO_TILES := 7): "Strike at two tiles",
    (ONE_TILE := 8): "Spend any word at one tile",
    (AIM := 9): "Aim Skip and Draw",
    (TWIST := 10): "Twist to a rare number",
    (TRADE := 11): "Trade away a heavy spare",
    (NEW_CHAIN := 12): "Wild and Derail for a long chain",
}
BIG_HAND, LAST_ROUNDS = 8, 5
#: What comes first outweighs all that follows it.
FIRST, SECOND, THIRD, FOURTH = 1e9, 1e6, 1e3, 1.0
#: Kinds of move, from the last resort up.
BREAKING, STUCK_WORD, FEEDING, CHAIN_TILE, SPARE, STRIKE, LAST_CHANCE = range(7)
#: Line 6, from the last to go to the first.
SPENDING = (Kind.WILD, Kind.DERAIL, Kind.TRADE, Kind.TWIST, Kind.DRAW, Kind.REVERSE, Kind.SKIP)


def longest(view, end, without=NONE):
    return view.chain_length(end, without)


def derailed_end(view, direction):
    """The number that my train would end in."""
    for distance in range(1, view.players):
        source = -direction * distance % view.players
        if view.lengths[0] and view.lengths[source]:
            return view.ends[source]
    return view.ends[0]


class Card(CompiledStrategy):
    """Plays by the card of advice."""

    without: int = 0  # the number of a line to ignore, to see what it is worth
    last_rounds: int = LAST_ROUNDS
    dbl: float = 0
    opt: int = 0

    def follows(self, line):
        return self.without != line

    def score(self, view, move):
        if move.kind == Kind.PASS:
            return -FIRST
        return self.tile(view, move) if move.kind == Kind.PLACE else self.word(view, move)

    def tile(self, view, move):
        is_own = move.train == 0
        left = longest(view, move.far if is_own else view.ends[0], move.tile)
        lost = len(view.best_chain(view.ends[0])) - is_own - left
        weight = move.points if self.follows(HEAVY) else 0
        weight += self.dbl * (move.is_double and view.held_fitting(move.far) > 1)
        if lost and self.follows(CHAIN):
            return BREAKING * FIRST - lost * THIRD + weight
        is_others = not is_own and move.train != MEXICAN
        if is_others and view.hand_sizes[move.train] > BIG_HAND and self.follows(BIG_HANDS):
            return FEEDING * FIRST + weight
        return (SPARE if not is_own and self.follows(SPARES) else CHAIN_TILE) * FIRST + weight

    def word(self, view, move):
        fewest = min(view.hand_sizes[1:])
        is_attack = move.kind in (Kind.SKIP, Kind.DRAW, Kind.TWIST)
        at_smallest = is_attack and view.hand_sizes[move.target] == fewest
        order = list(SPENDING).index(move.kind) if self.follows(ORDER) else 0
        if self.opt & 1 and move.kind == Kind.DERAIL and len(view.best_chain(view.ends[0])) == 0 and longest(view, derailed_end(view, move.direction)):
            order = 9
        if self.opt & 2 and move.kind == Kind.WILD and len(view.best_chain(view.ends[0])) == 0 and view.hand_sizes[0] <= 6:
            order = 2.5
        if self.opt & 4 and move.kind == Kind.DERAIL and longest(view, derailed_end(view, move.direction)) < len(view.best_chain(view.ends[0])):
            order = -1
        rank = STUCK_WORD if self.follows(KEEP_WORDS) else STRIKE
        if self.opt & 8 and move.kind in (Kind.WILD, Kind.DERAIL) and fewest > 1:
            rank = -0.5
        if self.opt & 16 and fewest > 1:
            rank = -0.5
        if fewest <= 2 and at_smallest and self.follows(TWO_TILES):
            rank = LAST_CHANCE
        elif fewest == 1 and self.follows(ONE_TILE):
            rank = STRIKE
        return rank * FIRST + order * SECOND + self.use(view, move)

    def use(self, view, move):
        """Among the ways to play one word."""
        if move.kind in (Kind.SKIP, Kind.DRAW) and self.follows(AIM):
            is_late = view.round > view.rules.rounds - self.last_rounds
            return -view.scores[move.target] if is_late else view.hand_sizes[move.target]
        if move.kind == Kind.TWIST and self.follows(TWIST):
            turned_up = view.unseen_fitting(view.inner_ends[move.target])
            return -THIRD * view.markers[move.target] - turned_up
        if move.kind == Kind.TRADE and move.target != NONE and self.follows(TRADE):
            is_spare = move.gave not in view.best_chain(view.ends[0])
            return -1 if is_word(move.gave) else THIRD * is_spare + view.points(move.gave)
        if move.kind == Kind.WILD and move.train == 0 and self.follows(NEW_CHAIN):
            return 1 + longest(view, move.far)
        if move.kind == Kind.DERAIL and self.follows(NEW_CHAIN):
            return longest(view, derailed_end(view, move.direction))
        return 0
