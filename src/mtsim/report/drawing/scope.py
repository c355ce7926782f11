"""What every figure says of the games that it rests on."""

from mtsim.rules.ruleset import PRESETS, Rules
from mtsim.rules.switches import SWITCHES

#: A figure with more strategies than this could not be read. Its table has them all.
MOST_SHOWN = 16


def rules_name(rules: Rules, but: str = "") -> str:
    for name, preset in PRESETS.items():
        if all(preset[key] == rules[key] for key in SWITCHES if key != but):
            return f"{name} rules otherwise" if but in SWITCHES else f"{name} rules"
    return "custom rules"
