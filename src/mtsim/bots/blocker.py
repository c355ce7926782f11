from mtsim import MEXICAN, NONE, CompiledStrategy, Kind, Move, View

VERSION = 1
_LAST_RESORT = -1e6


def chance_to_match(view: View, seat: int, pip: int) -> float:
    """Roughly how likely that opponent is to hold a tile with `pip`."""
    if view.lacks(seat, pip):
        return 0.0
    hidden = view.boneyard + sum(view.hand_sizes) - view.hand_sizes[0]
    return 1.0 - (1.0 - view.hand_sizes[seat] / hidden) ** view.unseen_fitting(pip)


def chance_of_blocking(view: View, train: int, pip: int) -> float:
    """How likely it is that whoever wants that train next cannot match `pip`."""
    is_opponents = train != 0 and train != MEXICAN
    return 1.0 - chance_to_match(view, train if is_opponents else view.next_player, pip)


class Blocker(CompiledStrategy):
    """Counts the tiles, and leaves numbers that it can match and its opponents cannot.

    It plans no chain. A double that only it can cover makes everyone else draw, so it loves those.
    """

    block: float = 20.0  # for an end that the opponent surely cannot match
    follow: float = 10.0  # for an end that I can match
    stall: float = 20.0  # for a double that the next player surely cannot cover
    word: float = 10.0  # what playing a word is worth, in pips

    def score(self, view: View, move: Move) -> float:
        if move.kind == Kind.PASS or move.target == 0:
            return _LAST_RESORT
        if move.kind == Kind.PLACE:
            return move.points + self.leaving(view, move, view.held_fitting(move.far) > 1)
        if move.kind == Kind.WILD:
            return self.leaving(view, move, view.held_fitting(move.far) > 0) - self.follow
        if move.kind == Kind.TWIST:
            now = chance_of_blocking(view, move.target, view.ends[move.target])
            then = chance_of_blocking(view, move.target, view.inner_ends[move.target])
            return self.word + self.block * (then - now)
        if move.target == NONE:
            return self.word
        gift = view.points(move.gave) if move.kind == Kind.TRADE else 0
        return self.word + (self.block + gift) / view.hand_sizes[move.target] / 2

    def leaving(self, view: View, move: Move, can_follow: bool) -> float:
        if move.is_double:
            return self.follow * can_follow + self.stall * chance_of_blocking(view, 0, move.far)
        is_exposed = move.train != 0
        blocks = chance_of_blocking(view, move.train, move.far) * is_exposed
        return self.block * blocks + self.follow * can_follow
