from mtsim import NONE, CompiledStrategy, Kind, Move, View, is_word

VERSION = 1
_LAST_RESORT = -1e6
_KEEP, _STRIKE = -100.0, 100.0  # beyond what any numbered tile scores


class Hoarder(CompiledStrategy):
    """Sheds heavy tiles and hoards its words, then spends them all on the leader.

    It strikes once an opponent is down to `alarm` tiles. The leader is the opponent with the lowest
    total, counting `tile_cost` points for each tile in hand.
    """

    alarm: int = 3
    tile_cost: float = 10.0
    follow: float = 8.0  # for leaving my train on a number that I can match

    def score(self, view: View, move: Move) -> float:
        if move.kind == Kind.PASS:
            return -1.0  # where the rules allow it, better than giving up a word too soon
        if move.kind == Kind.PLACE:
            can_follow = view.held_fitting(move.far) > 1
            return move.points + self.follow * can_follow * (move.train == 0 or move.is_double)
        if move.target == 0:
            return _LAST_RESORT
        is_time = min(view.hand_sizes[1:]) <= self.alarm
        return (_STRIKE if is_time else _KEEP) + self.aim(view, move)

    def aim(self, view: View, move: Move) -> float:
        if move.kind == Kind.WILD:
            return view.held_fitting(move.far) * (move.train == 0 or move.is_double)
        if move.target == NONE:
            return 0.0
        if move.target != self.leader(view):
            return _KEEP / 2
        is_dead_weight = move.kind == Kind.TRADE and not is_word(move.gave)
        return 1.0 + (view.points(move.gave) if is_dead_weight else 0)

    def leader(self, view: View) -> int:
        leader = 1
        for seat in range(2, view.players):
            if self.standing(view, seat) < self.standing(view, leader):
                leader = seat
        return leader

    def standing(self, view: View, seat: int) -> float:
        return view.scores[seat] + self.tile_cost * view.hand_sizes[seat]
