"""The opponent that `expert` met in training."""

from mtsim import Word, is_word
from mtsim.bots.planner import Planner

USUAL_POINTS = (30, 30, 30, 30, 40, 40, 50)  # in the order of `Word`


class Repriced(Planner):
    """A `planner` that does not throw a word away just because its penalty has been raised."""

    def score(self, view, move):
        raised = move.points - USUAL_POINTS[move.tile - Word.SKIP] if is_word(move.tile) else 0
        return super().score(view, move) - raised
