from mtsim import MEXICAN, NONE, CompiledStrategy, Kind, Move, View


class Planner(CompiledStrategy):
    """Saves its best chain for its own train, sheds other tiles elsewhere, and times its words."""

    chain_bonus: float = 12.0

    def score(self, view: View, move: Move) -> float:
        if move.kind == Kind.PASS:
            return -1000.0
        if move.kind != Kind.PLACE:
            return -50.0
        chain = view.best_chain(view.ends[0])
        if move.train == 0:
            return self.chain_bonus if move.tile == chain[0] else -20.0
        return -30.0 if move.tile in chain else 20.0 + move.points
