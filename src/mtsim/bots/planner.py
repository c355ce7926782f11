import math
from collections.abc import Sequence

from mtsim import (
    MEXICAN,
    NONE,
    CompiledStrategy,
    Kind,
    Move,
    Rules,
    Verb,
    View,
    Word,
    high_end,
    is_word,
    low_end,
)
from mtsim.bots._effects import (
    aims_at_a_seat,
    extra_turns,
    harms_my_side,
    is_friend,
)

VERSION = 3
#: The penalties for which the weights were tuned, in the order of `Word`; then any invented.
_USUAL_POINTS = (30, 30, 30, 30, 40, 40, 50, 30, 30, 30, 30, 30)
#: In pips. A turn gained counts for little, as the word would gain it later too.
_A_TURN_GAINED, _A_TURN_LOST = 4.0, 20.0
#: In pips, for laying a tile on my partner's train.
_PARTNERS_MARKED, _PARTNERS_UNMARKED = 5.0, -30.0
_NEVER = -1e6
_ROUNDING = 1e-6
_SCORERS = ("score", "score_tile", "score_wild", "score_word")


def plays_as(version: str, rules: Rules) -> bool:
    """Whether an earlier version made the same moves under these rules."""
    usual = zip(Word, _USUAL_POINTS, strict=False)
    return version == "2" and all(rules.points[w] <= n or not rules.count[w] for w, n in usual)


def fewest_tiles(view: View) -> int:
    """The size of the smallest hand among my opponents."""
    fewest = view.hand_sizes[1]
    for seat in range(2, view.players):
        fewest = min(fewest, view.hand_sizes[seat])
    return fewest


def _is_variant(one: Move, other: Move) -> bool:
    return (one.tile == other.tile) & ((one.train == 0) == (other.train == 0))


def _longest_possible(view: View) -> int:
    """An upper bound on my chain's length, from any end.

    In a chain at most two numbers show an odd number of times, and a tile left out mends two.
    """
    count = odd = 0
    for held in view.hand:
        if not is_word(held):
            count, odd = count + 1, odd ^ 1 << high_end(held) ^ 1 << low_end(held)
    odd_numbers = 0
    while odd:
        odd_numbers, odd = odd_numbers + 1, odd & odd - 1
    return count - max(0, odd_numbers // 2 - 1)


def _most_gained(weight: float, planned: int, longest: int) -> float:
    """The most that swapping my chain for another could gain, at this weight a tile."""
    return max(weight * (longest - planned), weight * -planned)


class Planner(CompiledStrategy):
    """Saves its best chain for its own train, sheds other tiles elsewhere, and times its words.

    Doubles go when it can cover them. Wild and Trade wait until the chain runs out, and every word
    gets more urgent as an opponent's hand shrinks. Weights are in pips.
    """

    # Numbered tiles
    chain_bonus: float = 37.0  # for each tile that the plan keeps
    shed_bonus: float = 45.3  # for a tile that is not in the plan
    spoil_bonus: float = -0.67  # for placing on an opponent's train
    follow_bonus: float = 1.1  # for leaving a number that another of my tiles fits
    lonely_bonus: float = -0.14  # for a tile whose far number I cannot otherwise use
    covered_double: float = 29.2
    bare_double: float = -0.31
    dead_double: float = -19.9
    # Words
    decline: float = -50.0  # for passing, where the rules leave the choice
    urgency: float = 2.9  # how fast a word's penalty looms as an opponent's hand shrinks
    last_resort: float = 10.6  # for keeping a word while I have other tiles to play
    aim: float = 1.4  # for a target with few tiles
    aim_open: float = -11.5  # for a target whose marker is up
    skip: float = -9.3
    draw: float = -15.4
    reverse: float = -9.1
    reverse_away: float = 1.2  # for turning play away from the smaller hand
    trade: float = -23.5
    trade_points: float = 0.84  # for each point of the tile given
    twist: float = 5.2
    derail: float = -28.2
    derail_chain: float = 18.8  # for each tile that a Derail adds to my plan
    wild: float = -81.0
    wild_chain: float = 7.5  # for each tile of the chain that a Wild opens

    #: Whether it scores as written here, which `choose` counts on.
    _is_plain = True

    def __init_subclass__(cls) -> None:
        cls._is_plain = all(getattr(cls, name) is getattr(Planner, name) for name in _SCORERS)

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        """The move that `score` puts first. Most moves are ways to play a word that cannot be."""
        if not self._is_plain or moves[0].kind == Kind.GIVE:
            return super().choose(view, moves)
        best, first, last, index = -math.inf, 0, 0, 0
        while index < len(moves):
            move, stop = moves[index], index + 1
            if move.kind == Kind.PLACE:
                score, low, high = self.score_tile(view, move), index, index
            elif move.kind == Kind.PASS:
                score, low, high = self.decline, index, index
            else:
                while stop < len(moves) and _is_variant(moves[stop], move):
                    stop += 1
                score, low, high = self._best_variant(view, moves, index, stop, best)
            if score >= best:
                best, first, last = score, low if score > best else first, high
            index = stop
        if first < last:
            return super().choose(view, moves[first : last + 1])
        return moves[first + view.rng.integers(1)]  # every choice takes one number, tied or not

    def _best_variant(
        self, view: View, moves: Sequence[Move], start: int, stop: int, to_beat: float
    ) -> tuple[float, int, int]:
        """The best score among the ways to play one word, and the first and last that have it."""
        best, first, last = -math.inf, start, start
        pressure, is_wild = self._pressure(view, moves[start]), moves[start].kind == Kind.WILD
        if pressure + self._ceiling(view, moves[start]) + _ROUNDING >= to_beat:
            for index in range(start, stop):
                move = moves[index]
                score = pressure + (
                    self.score_wild(view, move) if is_wild else self.score_word(view, move)
                )
                if score >= best:
                    best, first, last = score, index if score > best else first, index
        return best, first, last

    def _pressure(self, view: View, move: Move) -> float:
        """How much a word wants playing, whatever it is aimed at."""
        danger = self.urgency * move.points / fewest_tiles(view)
        # A dearer word is no reason to throw it away while nobody is near going out.
        raised = max(move.points - _USUAL_POINTS[move.tile - Word.SKIP], 0)
        return danger - self.last_resort / view.hand_sizes[0] - raised

    def _ceiling(self, view: View, move: Move) -> float:
        """The most that any variant of this move scores beyond its pressure."""
        aim = max(self.aim, 0.0) + max(self.aim_open, 0.0)
        if move.kind == Kind.WILD and move.train != 0:
            return self.wild + 2 * max(self.follow_bonus, 0.0)
        effects, rules = move.effects, view.rules
        if len(effects) == 2 and effects[0] == "you take" and effects[1] == "you give":
            heaviest = max(rules.max_pip + max(rules.max_pip, rules.blank_half), rules.double_blank)
            gift = max(self.trade_points, 0.0) * heaviest + max(-self.chain_bonus, 0.0)
            return max(self.trade + aim + gift, _NEVER)
        if len(effects) == 1 and (effects[0] == "target skips 1" or effects[0] == "target draws 1"):
            return max(aim + self._readiness(effects[0].verb), _NEVER)
        if move.kind != Kind.WILD and not (len(effects) == 1 and effects[0].verb == Verb.DERAIL):
            return math.inf
        planned = len(view.best_chain(view.ends[0]))
        if move.kind == Kind.WILD and planned > 1:
            return self.wild - self.chain_bonus * planned + view.hand_sizes[0]
        is_wild = move.kind == Kind.WILD
        weight = self.wild_chain if is_wild else self.derail_chain
        gain = _most_gained(weight, planned, _longest_possible(view))
        return gain + (self.wild if is_wild else self.derail)

    def score(self, view: View, move: Move) -> float:
        if move.kind == Kind.PLACE:
            return self.score_tile(view, move)
        if move.kind == Kind.PASS:
            return self.decline
        if move.kind == Kind.GIVE:
            return self._parting_with(view, move.tile)
        if move.kind == Kind.WILD:
            return self._pressure(view, move) + self.score_wild(view, move)
        return self._pressure(view, move) + self.score_word(view, move)

    def score_tile(self, view: View, move: Move) -> float:
        score = float(move.points)
        if move.train != 0:
            chain = view.best_chain(view.ends[0])
            if move.tile in chain:
                score -= self.chain_bonus * (len(chain) - 1 - chain.index(move.tile)) ** 0.5
            else:
                score += self.shed_bonus
        elif view.held_fitting(move.near) > 1:  # a lone match starts the chain, with no search
            chain = view.best_chain(view.ends[0])
            if move.tile != chain[0]:
                score -= self.chain_bonus * len(chain)
        others = view.held_fitting(move.far) - 1
        if move.train != 0:
            score += self.spoil_bonus * (move.train != MEXICAN)
            if (
                move.train == view.partner
            ):  # which frees a partner who is stuck, or breaks their chain
                score += _PARTNERS_MARKED if view.markers[view.partner] else _PARTNERS_UNMARKED
            score += self.follow_bonus * min(others, 2)
            score += self.lonely_bonus * view.unseen_fitting(move.far) / 4
        if move.is_double:
            score += self.covered_double if others > 0 else self.bare_double
            score += self.dead_double * (others + view.unseen_fitting(move.far) == 0)
        return score

    def score_wild(self, view: View, move: Move) -> float:
        if move.train != 0:
            return self.wild + self.follow_bonus * min(view.held_fitting(move.far), 2)
        planned = len(view.best_chain(view.ends[0]))
        if planned > 1:
            return self.wild - self.chain_bonus * planned + view.held_fitting(move.far)
        return self.wild + self.wild_chain * (len(view.best_chain(move.far)) - planned)

    def score_word(self, view: View, move: Move) -> float:
        """Score any word but Wild by its effects."""
        if not move.effects:
            return self.trade
        if harms_my_side(view, move):
            return _NEVER
        score = readiness = 0.0
        if aims_at_a_seat(move) and not is_friend(view, move.target):
            score = self.aim / view.hand_sizes[move.target]
            score += self.aim_open * view.markers[move.target]
        for effect in move.effects:
            readiness += self._readiness(effect.verb)
        score += readiness / len(move.effects)
        for effect in move.effects:
            if effect.verb == Verb.REVERSE:
                ahead, behind = view.hand_sizes[view.direction], view.hand_sizes[-view.direction]
                score += self.reverse_away * (1 / ahead - 1 / behind)
            elif effect.verb == Verb.DERAIL:
                derailed = len(view.best_chain(view.after(move).ends[0]))
                score += self.derail_chain * (derailed - len(view.best_chain(view.ends[0])))
        if move.gave != NONE:
            score += self._parting_with(view, move.gave)
        extra = extra_turns(view, move)
        return score + extra * (_A_TURN_GAINED if extra > 0 else _A_TURN_LOST)

    def _readiness(self, verb: int) -> float:
        """How ready I am to play a word with this effect, as against keeping it for later."""
        if verb == Verb.TAKE or verb == Verb.GIVE or verb == Verb.SWAP_HANDS:
            return self.trade
        if verb == Verb.DRAW or verb == Verb.OWE:
            return self.draw
        if verb == Verb.TWIST:
            return self.twist
        return (
            self.derail
            if verb == Verb.DERAIL
            else self.reverse
            if verb == Verb.REVERSE
            else self.skip
        )

    def _parting_with(self, view: View, tile: int) -> float:
        shed = 0.0 if is_word(tile) else self.trade_points * view.points(tile)
        return shed - self.chain_bonus * (tile in view.best_chain(view.ends[0]))
