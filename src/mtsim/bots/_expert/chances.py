"""The chance of winning the game, from the totals and from what this round should bring.

A side's chance falls off about exponentially with its expected total. How fast depends on how much
luck is still to come: in this round, and in those after it.
"""

import math
from typing import Any

from mtsim import View
from mtsim.bots._expert.network import POINTS_A_UNIT
from mtsim.bots._expert.records import DEVIATION, SLOTS, Record, power

#: The fall is compounded in this many steps, which leaves a little more chance far behind.
_STEPS = 16
#: The deviation of a round's margin, in points, at which `spread` holds as it stands.
USUAL_DEVIATION = 26.0
# These five were fitted to the results of experts' games. benchmarks/chances.py checks them.
#: From a margin's deviation to the scale of the chances: by the number of sides, and for teams.
_LUCK_OF_SIDES = (1.0, 1.0, 0.6, 0.8, 0.85, 0.8, 0.78, 0.75, 0.72)
_LUCK_OF_TEAMS = 0.8
#: The network learns partly against weaker players, so among equals it hopes for this much too
#: much, as a share of a round's deviation.
OPTIMISM = 0.13
#: A tile that is left at a round's end, and its deviation, as shares of an unseen one's mean.
_TILE_LEFT, _TILE_DEVIATION = 0.8, 0.6
_LEAST_DEVIATION = 0.1
#: How far a chance may be off. benchmarks/chances.py checks these.
_LEAST_ERROR, _ERROR = 0.01, 0.1


def read_totals(context: Record, view: View, spread: float) -> None:
    """Read the standings, and how much each rival matters by them alone."""
    context.spread, context.rounds_after = spread, view.rounds_left - 1
    context.deviation = context.usual_deviation = USUAL_DEVIATION * context.unit
    for seat in range(context.players):
        context.totals[seat], context.points[seat] = view.scores[seat] * (spread > 0), 0.0
    share_out(context)
    sides, rivals = _sides(context), max(1 - context.shares[0], 1e-9)
    for seat in range(context.players):
        context.rivalry[seat] = context.shares[seat if seat < sides else seat - sides] / rivals


def _sides(context: Record) -> int:
    return int(context.partner if context.partner > 0 else context.players)


def _scale_of(context: Record) -> float:
    """The points by which a side trails where its chance is about a third as great."""
    later = context.rounds_after * context.usual_deviation * context.usual_deviation
    deviation = math.sqrt(context.deviation * context.deviation + later)
    scale = deviation * context.spread * (1 / USUAL_DEVIATION) * _LUCK_OF_SIDES[_sides(context)]
    return float(max(scale * (_LUCK_OF_TEAMS if context.partner > 0 else 1.0), 1e-6))


def odds_against_leader(behind: Any, scale: Any) -> Any:
    """A side's chance, as a share of the leader's. It takes numbers or arrays."""
    return power(_STEPS * scale / (_STEPS * scale + behind), _STEPS)


def share_out(context: Record) -> None:
    """Give each side its chance, in `shares`. A team counts by the mean of its seats."""
    sides, lowest, total = _sides(context), math.inf, 0.0
    for side in range(sides):
        mate = side + max(context.partner, 0)
        own = context.totals[side] + context.points[side]
        context.shares[side] = (own + context.totals[mate] + context.points[mate]) / 2
        lowest = min(lowest, context.shares[side])
    context.scale = _scale_of(context)
    for side in range(sides):
        context.shares[side] = odds_against_leader(context.shares[side] - lowest, context.scale)
        total += context.shares[side]
    each = 1 / total
    for side in range(sides):
        context.shares[side] *= each


def margin_of(context: Record) -> float:
    """The opponents' mean points in this round, less my team's."""
    own = (context.points[0] + context.points[max(context.partner, 0)]) / 2
    mine, total = 2 if context.partner > 0 else 1, 0.0
    for seat in range(context.players):
        total += context.points[seat]
    return float((total - own * mine) / (context.players - mine) - own)


def deviation_of_outputs(context: Record) -> float:
    deviation = max(float(context.outputs[DEVIATION]), _LEAST_DEVIATION)
    return float(deviation * POINTS_A_UNIT * context.unit)


def expect_outputs(context: Record) -> None:
    """Take each seat's points from the network. Only their differences mean anything."""
    scale, others, in_slots = POINTS_A_UNIT * context.unit, context.players - 1, 0.0
    for slot in range(SLOTS):
        others -= context.slots[slot] != 0
        in_slots += float(context.outputs[1 + slot]) * (context.slots[slot] != 0)
    for seat in range(1, context.players if others else 0):
        context.points[seat] = -in_slots / others * scale
    mean = 0.0 if others else in_slots / (context.players - 1)
    for slot in range(SLOTS):
        context.points[context.slots[slot]] = (float(context.outputs[1 + slot]) - mean) * scale
    context.points[0] = -float(context.outputs[0]) * scale
    context.deviation = deviation_of_outputs(context)


def expect_hands(context: Record, after: View, goes_out: bool) -> None:
    """The round ends with these hands, and each tile that I do not know is a usual one."""
    mean, tiles = _TILE_LEFT * context.mean_points * context.unit, 0
    for seat in range(context.players):
        context.points[seat] = after.hand_sizes[seat] * mean
        tiles += after.hand_sizes[seat] * (seat > 0)
    for held in after.hand:
        context.points[0] += after.points(held) - mean
    context.points[0] *= not goes_out
    context.deviation = _TILE_DEVIATION * mean * math.sqrt(tiles) / (context.players - 1)


def range_of(chance: float) -> tuple[float, float]:
    """The range that holds the chance from many rollouts, in nine positions out of ten."""
    reach = _LEAST_ERROR + _ERROR * math.sqrt(chance * (1 - chance))
    return max(chance - reach, 0.0), min(chance + reach, 1.0)
