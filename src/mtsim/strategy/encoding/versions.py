"""The two versions of the encoding, and which one a rule set needs."""

from collections.abc import Callable
from typing import NamedTuple

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim.engine.state import RuleValues
from mtsim.rules.ruleset import PARTNER_TABLES, Rules
from mtsim.rules.switches import option
from mtsim.strategy.encoding import actions, extension, features
from mtsim.strategy.encoding.actions import action_number
from mtsim.strategy.encoding.extension import action_number_2
from mtsim.strategy.observation.rule_values import rule_values

_AFTER_LAP, _COVER = option("mexican_opens", "after_lap"), option("after_double", "cover")
NEEDS_VERSION_2 = (
    "Version 1 of the encoding cannot express these rules. Use the same names in mtsim.rl.v2."
)


class Encoding(NamedTuple):
    version: int
    observation_names: tuple[str, ...]
    move_names: tuple[str, ...]
    fill_observation: Entry
    fill_descriptions: Entry
    action_count: Callable[[Rules], int]

    @property
    def observation_size(self) -> int:
        return len(self.observation_names)

    @property
    def description_size(self) -> int:
        return len(self.move_names)


V1 = Encoding(
    actions.ENCODING_VERSION,
    features.OBSERVATION_NAMES,
    features.MOVE_NAMES,
    features.fill_observation,
    features.fill_descriptions,
    lambda rules: actions.ACTION_COUNT,
)
V2 = Encoding(
    2,
    extension.OBSERVATION_NAMES,
    extension.MOVE_NAMES,
    extension.fill_observation_2,
    extension.fill_descriptions_2,
    extension.action_count_2,
)


@kernel
def fits_version_1(rules: RuleValues) -> bool:
    is_usual = rules.draws == 1 and rules.after_double == _COVER and rules.others_cover != 0
    is_scored_as_usual = rules.target_score == 0 and rules.blank_half == 0
    return (
        is_usual
        and is_scored_as_usual
        and rules.is_as_printed != 0
        and rules.mexican_opens != _AFTER_LAP
    )


def encoding_for(rules: Rules) -> Encoding:
    return V1 if fits_version_1(rule_values(rules, PARTNER_TABLES[0])) else V2


@kernel
def action_in(version: int, move: int) -> int:
    return action_number(move) if version == 1 else action_number_2(move)
