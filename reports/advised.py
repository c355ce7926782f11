"""The study's advice on words, laid over a strong strategy and over a weak one."""

from mtsim import Kind
from mtsim.bots.greedy import Greedy
from mtsim.bots.planner import Planner

LATE = 2  # tiles in the smallest hand
#: Each outweighs anything that the strategy underneath scores.
WHEN, WHOM = 10_000.0, 1_000.0


def advice(view, move):
    """Keep words until someone is nearly out, then aim them at that player."""
    is_late = min(view.hand_sizes) <= LATE
    if move.kind in (Kind.PLACE, Kind.PASS) or (is_late and move.kind == Kind.WILD):
        return 0.0
    play_now = is_late and move.kind not in (Kind.REVERSE, Kind.TRADE)
    return (WHEN if play_now else -WHEN) - WHOM * is_off_target(view, move, is_late)


def is_off_target(view, move, is_late):
    if move.kind not in (Kind.SKIP, Kind.DRAW):
        return False
    if is_late:
        return view.hand_sizes[move.target] > min(view.hand_sizes[1:])
    return move.target != view.next_player


class AdvisedPlanner(Planner):
    def score(self, view, move):
        return super().score(view, move) + advice(view, move)


class AdvisedGreedy(Greedy):
    def score(self, view, move):
        return super().score(view, move) + advice(view, move)
