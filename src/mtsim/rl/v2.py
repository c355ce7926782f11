"""Version 2 of the encoding, which can express any rules. It has the names of version 1."""

from mtsim._util.docstrings import shared_parameters
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.strategy.encoding.extension import MOVE_NAMES, OBSERVATION_NAMES
from mtsim.strategy.encoding.functions_2 import action_of, describe, move_of, observe
from mtsim.strategy.encoding.naming import name_of_action
from mtsim.strategy.encoding.versions import V2

__all__ = [
    "ENCODING_VERSION",
    "MOVE_NAMES",
    "OBSERVATION_NAMES",
    "action_name",
    "action_of",
    "describe",
    "move_of",
    "observe",
]

ENCODING_VERSION = V2.version


@shared_parameters
def action_name(action: int, rules: RulesLike = "deluxe", set: Switches = None) -> str:
    """Say what an action's number means, with no position.

    Parameters
    ----------
    action : int
        As version 2 numbers it.
    {rules, set}

    Returns
    -------
    str

    Examples
    --------
    >>> mtsim.rl.v2.action_name(46)
    '9-1 on my train'
    """
    return name_of_action(V2, action, load_rules(rules, set))
