"""What every figure says of the games that it rests on."""

from mtsim.rules.ruleset import PRESETS, Rules
from mtsim.rules.switches import FOR_ALL_WORDS, SWITCHES

#: A figure with more strategies than this could not be read. Its table has them all.
MOST_SHOWN = 16


def rules_name(rules: Rules, but: str = "") -> str:
    group = but.removesuffix("all") if but in FOR_ALL_WORDS else None
    varied = {key for key in SWITCHES if key == but or (group and key.startswith(group))}
    for name, preset in PRESETS.items():
        base = preset.changed({but: rules.max_pip}) if but == "max_pip" else preset
        if all(base[key] == rules[key] for key in SWITCHES.keys() - varied):
            return f"{name} rules otherwise" if varied else f"{name} rules"
    return "custom rules"
