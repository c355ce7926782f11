"""A strategy that follows card.md and nothing else. What the card leaves open goes by chance."""

from mtsim import MEXICAN, NONE, CompiledStrategy, Kind, is_word

#: The card's lines, by number.
LINES = {
    (CHAIN := 1): "Keep your chain whole",
    (SPARES := 2): "Spares first",
    (HEAVY := 3): "Heavy first",
    (DOUBLES := 4): "Favour a double that you can cover",
    (BIG_HANDS := 5): "Leave a big hand stuck",
    (KEEP_WORDS := 6): "Keep your words",
    (RESCUE := 7): "Derail to mend a dead end",
    (TWO_TILES := 8): "Strike at two tiles",
    (ONE_TILE := 9): "Spend any word at one tile",
    (AIM := 10): "Aim at the biggest hand, and later the leader",
    (TWIST := 11): "Twist up a rare number",
    (TRADE := 12): "Trade a heavy spare",
    (NEW_CHAIN := 13): "Wild and Derail for a long chain",
}
BIG_HAND, DOUBLE_BONUS, LAST_ROUNDS = 8, 10, 8
#: Each outweighs all that follow it.
FIRST, SECOND, THIRD, FOURTH = 1e12, 1e9, 1e6, 1e3
#: Kinds of move, from the last resort up.
BREAKING, KEPT_WORD, FEEDING, CHAIN_TILE, SPARE, URGENT_WORD, STRIKE = range(7)
#: Words, from the last to go to the first: when stuck, and when someone is nearly out.
STUCK = (Kind.WILD, Kind.DERAIL, Kind.TRADE, Kind.TWIST, Kind.DRAW, Kind.REVERSE, Kind.SKIP)
HURRIED = (Kind.REVERSE, Kind.TRADE, Kind.SKIP, Kind.DERAIL, Kind.TWIST, Kind.WILD, Kind.DRAW)


def my_chain(view):
    return view.best_chain(view.ends[0])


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

    def follows(self, line):
        return self.without != line

    def score(self, view, move):
        if move.kind == Kind.PASS:
            return -FIRST
        return self.tile(view, move) if move.kind == Kind.PLACE else self.word(view, move)

    def tile(self, view, move):
        is_own = move.train == 0
        left = view.chain_length(move.far if is_own else view.ends[0], move.tile)
        lost = len(my_chain(view)) - is_own - left
        is_covered = move.is_double and view.held_fitting(move.far) > 1
        weight = move.points * self.follows(HEAVY)
        weight += DOUBLE_BONUS * (is_covered and self.follows(DOUBLES))
        if lost and self.follows(CHAIN):
            return BREAKING * FIRST - lost * SECOND + weight
        is_others = not is_own and move.train != MEXICAN
        if is_others and view.hand_sizes[move.train] > BIG_HAND and self.follows(BIG_HANDS):
            return FEEDING * FIRST + weight
        return (SPARE if not is_own and self.follows(SPARES) else CHAIN_TILE) * FIRST + weight

    def word(self, view, move):
        rank = self.urgency(view, move)
        order = list(STUCK if rank == KEPT_WORD else HURRIED).index(move.kind)
        return rank * FIRST + order * SECOND + self.use(view, move) + self.aim(view, move)

    def urgency(self, view, move):
        fewest = min(view.hand_sizes[1:])
        is_on_fewest = move.target != NONE and view.hand_sizes[move.target] == fewest
        if move.kind == Kind.TRADE and is_on_fewest:
            is_on_fewest = not is_word(move.gave) and move.gave not in my_chain(view)
        if is_on_fewest and fewest <= 2 and self.follows(TWO_TILES):
            return STRIKE
        is_rescue = move.kind == Kind.DERAIL and len(my_chain(view)) == 0 and self.follows(RESCUE)
        if is_rescue and view.held_fitting(derailed_end(view, move.direction)):
            return URGENT_WORD
        is_urgent = fewest == 1 and self.follows(ONE_TILE)
        return URGENT_WORD if is_urgent or not self.follows(KEEP_WORDS) else KEPT_WORD

    def use(self, view, move):
        """Among the ways to play one word."""
        if move.kind == Kind.TWIST and self.follows(TWIST):
            ends, turned_up = view.ends[move.target], view.inner_ends[move.target]
            rarer = view.unseen_fitting(ends) - view.unseen_fitting(turned_up)
            return FOURTH * rarer - THIRD * view.markers[move.target]
        if move.kind == Kind.TRADE and move.target != NONE and self.follows(TRADE):
            gift = THIRD * (move.gave not in my_chain(view)) + FOURTH * view.points(move.gave)
            return -THIRD if is_word(move.gave) else gift
        if move.kind == Kind.WILD and move.train == 0 and self.follows(NEW_CHAIN):
            return 1 + view.chain_length(move.far)
        if move.kind == Kind.DERAIL and self.follows(NEW_CHAIN):
            return view.chain_length(derailed_end(view, move.direction))
        return 0

    def aim(self, view, move):
        if move.target == NONE or not self.follows(AIM):
            return 0
        if view.round > view.rules.rounds - LAST_ROUNDS:
            return -view.scores[move.target] / FOURTH
        is_trade = move.kind == Kind.TRADE
        return -view.markers[move.target] if is_trade else view.hand_sizes[move.target]
