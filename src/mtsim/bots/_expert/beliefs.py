"""What no move of mine changes: the rules, the unseen tiles, and who matters most."""

import math

import numpy as np

from mtsim import View, Word, is_word
from mtsim.bots._expert.board import word_place
from mtsim.bots._expert.records import A_WILD, A_WORD, CONTEXT, WILD_PLACE, Record

#: A tile's mean points in the `deluxe` set.
_USUAL_POINTS = 1592 / 105
_HALVINGS = 6


def init_context(context: Record, view: View) -> None:
    rules = view.rules
    context.players, context.numbers, context.blank = (
        view.players,
        rules.max_pip + 1,
        rules.double_blank,
    )
    context.starts_others, context.mexican_waits = (
        rules.start_others,
        rules.mexican_opens == "after_all",
    )
    context.starts_own_first, context.chains = (
        rules.first_turn != "free",
        rules.first_turn == "chain",
    )
    context.lowers_anywhere = rules.marker_down == "any_train"
    context.has_mexican = rules.mexican_opens != "never"
    context.releases = rules.dead_double == "released"
    tiles = context.numbers * (context.numbers + 1) // 2
    points = (tiles + rules.blank_half) * rules.max_pip + rules.double_blank
    for place in range(len(rules.count)):
        tiles += rules.count[Word.SKIP + place]
        points += rules.count[Word.SKIP + place] * rules.points[Word.SKIP + place]
    context.blank_half, context.wild_points = rules.blank_half, rules.points.wild
    context.partner = view.partner
    context.unit = points / tiles / _USUAL_POINTS
    _count_unseen(context, view)


def _count_unseen(context: Record, view: View) -> None:
    for pip in range(context.numbers):
        context.unseen[pip] = view.unseen_fitting(pip)
    points = 0
    for tile in view.unseen:
        points += view.points(tile)
        if is_word(tile):
            context.unseen_words[word_place(view, tile)] += 1
            context.unseen[A_WORD] += 1
    context.unseen[A_WILD] = context.unseen_words[WILD_PLACE]
    context.unseen[A_WORD] -= context.unseen[A_WILD]
    context.hidden = len(view.unseen)
    context.mean_points = points / max(context.hidden, 1) / context.unit


def guess(context: Record, view: View, lane: int) -> None:
    """Who might hold a number, a Wild or another word. Each is as likely to be in any place that
    could have it, the boneyard included."""
    context.guessed |= 1 << lane
    wanted = Word.WILD if lane == A_WILD else Word.SKIP if lane == A_WORD else lane
    places = view.boneyard + 1e-3
    for seat in range(1, context.players):
        context.share[lane, seat] = view.could_hold(seat, wanted)
        places += context.share[lane, seat]
    for seat in range(1, context.players):
        context.share[lane, seat] /= places
        context.holds_none[lane, seat] = _power(1 - context.share[lane, seat], context.unseen[lane])


def _power(base: float, exponent: int) -> float:
    """Raise to a power by multiplying alone, which every processor rounds alike."""
    result = 1.0
    for bit in range(_HALVINGS):
        result *= base if exponent >> bit & 1 else 1.0
        base *= base
    return result


def _team_total(view: View, seat: int) -> int:
    partners = view.scores[(seat + view.partner) % view.players] if view.partner > 0 else 0
    return view.scores[seat] + partners


def weigh_rivals(context: Record, view: View, spread: float) -> None:
    """Weights that sum to 1, and fall off with an opponent's total about exponentially."""
    reach = max(spread * context.unit * math.sqrt(view.rounds_left), 1e-6)
    lowest, total, steps = _team_total(view, 1), 0.0, (1 << _HALVINGS) - 1
    for seat in range(2, context.players):
        lowest = lowest if seat == view.partner else min(lowest, _team_total(view, seat))
    for seat in range(1, context.players):
        behind = max(_team_total(view, seat) - lowest, 0) / reach
        context.rivalry[seat] = _power(1 / (1 + behind / steps), steps) * (seat != view.partner)
        total += context.rivalry[seat]
    for seat in range(1, context.players):
        context.rivalry[seat] /= total


def weigh_partner(context: Record) -> None:
    """Change the weights, so that they give twice the margin of my team."""
    for seat in range(1, context.players):
        context.rivalry[seat] = -1.0 if seat == context.partner else 2 * context.rivalry[seat]


def rivalry(view: View, spread: float) -> list[float]:
    """How much each seat matters as a rival: `weigh_rivals`, for Python."""
    context = np.zeros(1, CONTEXT)[0]
    init_context(context, view)
    weigh_rivals(context, view, spread)
    return list(context.rivalry[: view.players])
