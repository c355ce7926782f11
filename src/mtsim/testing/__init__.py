"""Tools for testing the rules and your own strategies. Needs Hypothesis: `mtsim[testing]`."""

from mtsim.testing.generators import positions, rule_sets
from mtsim.testing.invariants import check_invariants
from mtsim.testing.setups import position

__all__ = ["check_invariants", "position", "positions", "rule_sets"]
