"""The parts of `expert`. It pictures the board after each move, and a network values that."""
