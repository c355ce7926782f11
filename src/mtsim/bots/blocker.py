from mtsim import MEXICAN, NONE, CompiledStrategy, Kind, Move, View
from mtsim.bots._effects import aims_at_a_seat, extra_turns, harms_my_side

VERSION = 1
_LAST_RESORT = -1e6


def chance_to_match(view: View, seat: int, pip: int) -> float:
    """Roughly how likely that opponent is to hold a tile with `pip`."""
    if view.lacks(seat, pip):
        return 0.0
    hidden = view.boneyard + sum(view.hand_sizes) - view.hand_sizes[0]
    return 1.0 - (1.0 - view.hand_sizes[seat] / hidden) ** view.unseen_fitting(pip)


def chance_of_blocking(view: View, train: int, pip: int) -> float:
    """The chance that whoever wants that train next cannot match `pip` or, if my partner, can."""
    seat = train if train != 0 and train != MEXICAN else view.next_player
    chance = chance_to_match(view, seat, pip)
    return chance if seat == view.partner else 1.0 - chance


class Blocker(CompiledStrategy):
    """Counts the tiles, and leaves numbers that it can match and its opponents cannot.

    It plans no chain. A double that only it can cover makes everyone else draw, so it loves those.
    """

    block: float = 20.0  # for an end that the opponent surely cannot match
    follow: float = 10.0  # for an end that I can match
    stall: float = 20.0  # for a double that the next player surely cannot cover
    word: float = 10.0  # what playing a word is worth, in pips

    def score(self, view: View, move: Move) -> float:
        if move.kind == Kind.PASS or harms_my_side(view, move):
            return _LAST_RESORT
        if move.kind == Kind.GIVE:
            return move.points
        if move.kind == Kind.PLACE:
            return move.points + self.leaving(view, move, view.held_fitting(move.far) > 1)
        if move.kind == Kind.WILD:
            return self.leaving(view, move, view.held_fitting(move.far) > 0) - self.follow
        worth = self.word * (1 + extra_turns(view, move))
        if "target twists" in move.effects:
            now = chance_of_blocking(view, move.target, view.ends[move.target])
            then = chance_of_blocking(view, move.target, view.inner_ends[move.target])
            return worth + self.block * (then - now)
        if not aims_at_a_seat(move):
            return worth
        gift = view.points(move.gave) if move.gave != NONE else 0
        return worth + (self.block + gift) / view.hand_sizes[move.target] / 2

    def leaving(self, view: View, move: Move, can_follow: bool) -> float:
        if move.is_double:
            return self.follow * can_follow + self.stall * chance_of_blocking(view, 0, move.far)
        is_exposed = move.train != 0
        blocks = chance_of_blocking(view, move.train, move.far) * is_exposed
        return self.block * blocks + self.follow * can_follow
