"""Rule sets by name or from a file, and as commented TOML."""

import json
import os
import textwrap
from collections.abc import Mapping

from mtsim._util.errors import InputError, suggest
from mtsim._util.messages import as_text
from mtsim._util.terminal import notify
from mtsim._util.toml import TypedValue, read_entries
from mtsim._util.values import read_path
from mtsim.rules.ruleset import PRESETS, Rules
from mtsim.rules.switches import SWITCHES, Value, find_switch

RulesLike = Rules | str | os.PathLike[str] | Mapping[str, object]
Switches = Mapping[str, object] | None

_COMMENT_WIDTH = 96


def load_rules(source: RulesLike = "deluxe", switches: Switches = None) -> Rules:
    """A preset, a TOML file or a mapping of switches, with `switches` on top."""
    return with_switches(*read_rules_source(source), switches)


def read_rules_source(source: RulesLike) -> tuple[Rules, bool]:
    """The rules, and whether the source itself says how many rounds are played."""
    if isinstance(source, Rules):
        return source, False
    if isinstance(source, Mapping):
        return Rules(source), "rounds" in keys_of(source)
    if isinstance(source, str) and source.lower() in PRESETS:
        return PRESETS[source.lower()], False
    if not os.path.exists(path := read_path(source)):  # noqa: PTH110 (Path's raises on a long name)
        raise InputError(f"'{source}' is no preset and no file. {suggest(str(source), PRESETS)}")
    entries = read_entries(path)
    if not entries:
        notify(f"{source} sets no rule, so it is the same as deluxe.")
    return apply_entries(Rules(), entries), any(entry.key == "rounds" for entry in entries)


def keys_of(switches: Switches) -> set[str]:
    return {find_switch(key).key for key in switches or ()}


def with_switches(rules: Rules, names_rounds: bool, switches: Switches) -> Rules:
    """A number of rounds that the rules' source names stays, if the set has the engines for it."""
    changed = rules.changed(switches) if switches else rules
    if not names_rounds or "rounds" in keys_of(switches):
        return changed
    if changed.rounds < rules.rounds:
        notify(
            f"The rules have {rules.rounds} rounds, but a double-{changed.max_pip} set has engines "
            f"for only {changed.rounds}, so a game has that many."
        )
    return changed.changed({"rounds": min(rules.rounds, changed.rounds)})


def apply_entries(rules: Rules, entries: list[TypedValue]) -> Rules:
    switches = {}
    for entry in entries:
        with entry.blamed():
            table, _, name = entry.key.partition(".")
            if name in SWITCHES:
                raise InputError(f"{name} does not belong in [{table}]. Put it above any heading.")
            if entry.key != "rounds":
                switches[entry.key] = find_switch(entry.key).read(entry.value)
    # Only the range of rounds depends on another switch.
    for entry in entries:
        if entry.key == "rounds":
            with entry.blamed():
                return rules.changed({**switches, "rounds": entry.value})
    return rules.changed(switches)


def to_toml(rules: Rules) -> str:
    lines = ["# Rules for mtsim: pass this file to --rules. A key left out is as in `deluxe`."]
    previous = ""
    for key, switch in SWITCHES.items():
        if switch.meaning != previous:
            comment = textwrap.wrap(f"{switch.meaning} Values: {switch.allowed}.", _COMMENT_WIDTH)
            lines += ["", *(f"# {line}" for line in comment)]
        previous = switch.meaning
        lines.append(f"{key} = {json.dumps(rules[key])}")
    return "\n".join(lines) + "\n"


def rule_options(rules: Rules) -> list[str]:
    """The shortest command-line options that give these rules, with no file."""

    def differences(preset: str) -> dict[str, Value]:
        base = PRESETS[preset].changed({"max_pip": rules.max_pip})
        changed = {key: value for key, value in rules.to_dict().items() if value != base[key]}
        if rules.max_pip != PRESETS[preset].max_pip:
            changed["max_pip"] = rules.max_pip
        return changed

    preset = min(PRESETS, key=lambda name: len(differences(name)))
    options = [] if preset == "deluxe" else ["--rules", preset]
    for key, value in differences(preset).items():
        options += ["--set", f"{key}={as_text(value)}"]
    return options
