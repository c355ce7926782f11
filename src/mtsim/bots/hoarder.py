from mtsim import NONE, CompiledStrategy, Kind, Move, View, is_word
from mtsim.bots._effects import aims_at_a_seat, harms_my_side, turns_gained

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
            if move.train == view.partner and not view.markers[view.partner]:
                return move.points - self.follow  # it may break their chain
            return move.points + self.follow * can_follow * (move.train == 0 or move.is_double)
        if move.kind == Kind.GIVE:
            return 0 if is_word(move.tile) else move.points
        if harms_my_side(view, move):
            return _LAST_RESORT
        is_time = min(view.hand_sizes[1:]) <= self.alarm
        is_costly = turns_gained(view, move) < 0
        return (_STRIKE if is_time and not is_costly else _KEEP) + self.aim(view, move)

    def aim(self, view: View, move: Move) -> float:
        if move.kind == Kind.WILD:
            return view.held_fitting(move.far) * (move.train == 0 or move.is_double)
        if not aims_at_a_seat(move):
            return 0.0
        if move.target != self.leader(view):
            return _KEEP / 2
        is_dead_weight = move.gave != NONE and not is_word(move.gave)
        return 1.0 + (view.points(move.gave) if is_dead_weight else 0)

    def leader(self, view: View) -> int:
        leader = 1
        for seat in range(2, view.players):
            if seat != view.partner and self.standing(view, seat) < self.standing(view, leader):
                leader = seat
        return leader

    def standing(self, view: View, seat: int) -> float:
        return view.scores[seat] + self.tile_cost * view.hand_sizes[seat]
