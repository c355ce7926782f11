from mtsim import CompiledStrategy, Strategy
from mtsim.bots.greedy import Greedy

PLACES = {"first": 0, "last": -1}


class Last(Strategy):
    place: str = "last"

    def choose(self, view, moves):
        return moves[PLACES[self.place]]


class Light(Greedy):
    def score(self, view, move):
        return -super().score(view, move)


class Chains(CompiledStrategy):
    def score(self, view, move):
        return move.tile in view.best_chain(view.ends[0])
