"""What no move of mine changes: the rules, the unseen tiles, and who matters most."""

import math

import numpy as np

from mtsim import View, Word, is_word
from mtsim.bots._expert.board import word_place
from mtsim.bots._expert.mind import A_WILD, A_WORD, KNOWN_WORDS, MIND, WILD_PLACE, Slate

#: A tile's mean points in the `deluxe` set.
_USUAL_POINTS = 1592 / 105
_HALVINGS = 6


def take_in(mind: Slate, view: View) -> None:
    rules = view.rules
    mind.players, mind.numbers, mind.blank = view.players, rules.max_pip + 1, rules.double_blank
    mind.starts_others, mind.mexican_waits = rules.start_others, rules.mexican_opens == "after_all"
    mind.starts_own_first, mind.chains = rules.first_turn != "free", rules.first_turn == "chain"
    mind.lowers_anywhere = rules.marker_down == "any_train"
    mind.has_mexican = rules.mexican_opens != "never"
    mind.releases = rules.dead_double == "released"
    tiles = mind.numbers * (mind.numbers + 1) // 2
    points = tiles * rules.max_pip + rules.double_blank
    for place in range(KNOWN_WORDS):
        mind.word_points[place] = rules.points[Word.SKIP + place]
        tiles += rules.count[Word.SKIP + place]
        points += rules.count[Word.SKIP + place] * mind.word_points[place]
    mind.unit = points / tiles / _USUAL_POINTS
    _count_unseen(mind, view)


def _count_unseen(mind: Slate, view: View) -> None:
    for pip in range(mind.numbers):
        mind.unseen[pip] = view.unseen_fitting(pip)
    points = 0
    for tile in view.unseen:
        points += view.points(tile)
        if is_word(tile):
            mind.unseen_words[word_place(tile)] += 1
            mind.unseen[A_WORD] += 1
    mind.unseen[A_WILD] = mind.unseen_words[WILD_PLACE]
    mind.unseen[A_WORD] -= mind.unseen[A_WILD]
    mind.hidden = len(view.unseen)
    mind.mean_points = points / max(mind.hidden, 1) / mind.unit


def guess(mind: Slate, view: View, lane: int) -> None:
    """Who might hold a number, a Wild or another word. Each is as likely to be in any place that
    could have it, the boneyard included."""
    if mind.guessed >> lane & 1:
        return
    mind.guessed |= 1 << lane
    wanted = Word.WILD if lane == A_WILD else Word.SKIP if lane == A_WORD else lane
    places = view.boneyard + 1e-3
    for seat in range(1, mind.players):
        mind.share[lane, seat] = view.could_hold(seat, wanted)
        places += mind.share[lane, seat]
    for seat in range(1, mind.players):
        mind.share[lane, seat] /= places
        mind.holds_none[lane, seat] = _power(1 - mind.share[lane, seat], mind.unseen[lane])


def _power(base: float, exponent: int) -> float:
    """By multiplying alone, which every processor rounds alike."""
    result = 1.0
    for bit in range(_HALVINGS):
        result *= base if exponent >> bit & 1 else 1.0
        base *= base
    return result


def weigh_rivals(mind: Slate, view: View, spread: float) -> None:
    """Weights that sum to 1, and fall off with an opponent's total about exponentially."""
    reach = max(spread * mind.unit * math.sqrt(view.rounds_left), 1e-6)
    lowest, total, steps = min(view.scores[1:]), 0.0, (1 << _HALVINGS) - 1
    for seat in range(1, mind.players):
        behind = (view.scores[seat] - lowest) / reach
        mind.rivalry[seat] = _power(1 / (1 + behind / steps), steps)
        total += mind.rivalry[seat]
    for seat in range(1, mind.players):
        mind.rivalry[seat] /= total


def rivalry(view: View, spread: float) -> list[float]:
    """`weigh_rivals`, for Python."""
    mind = np.zeros(1, MIND)[0]
    take_in(mind, view)
    weigh_rivals(mind, view, spread)
    return list(mind.rivalry[: view.players])
