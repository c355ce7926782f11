"""Rule sets by name or from a file, and as commented TOML."""

import json
import os
import textwrap
from collections.abc import Mapping

from mtsim._util.errors import InputError, suggest
from mtsim._util.messages import as_text
from mtsim._util.terminal import notify
from mtsim._util.toml import TypedValue, read_entries
from mtsim._util.values import normal_name, read_path
from mtsim.rules.ruleset import PRESETS, Rules, flattened, read_base, usual_rounds
from mtsim.rules.switches import SWITCHES, Value, normal_key
from mtsim.rules.tiles import MAX_COPIES
from mtsim.rules.words import RuleError

RulesLike = Rules | str | os.PathLike[str] | Mapping[str, object]
Switches = Mapping[str, object] | None

_COMMENT_WIDTH = 96
_WORDS_COMMENT = (
    f"Each word has a count (0 to {MAX_COPIES}), the points that it costs if left in hand, an aim "
    "(none, opponent, player, train or side) and up to four effects. To invent one, add a section."
)


def load_rules(source: RulesLike = "deluxe", switches: Switches = None) -> Rules:
    """A preset, a TOML file or a mapping of switches, with `switches` on top."""
    return with_switches(*read_rules_source(source), switches)


def read_rules_source(source: RulesLike) -> tuple[Rules, bool]:
    """The rules, and whether the source itself says how many rounds are played."""
    if isinstance(source, Rules):
        return source, False
    if isinstance(source, Mapping):
        return Rules(source), "rounds" in keys_of(source)
    if isinstance(source, str) and normal_name(source) in PRESETS:
        return PRESETS[normal_name(source)], False
    if not os.path.exists(path := read_path(source)):  # noqa: PTH110 (Path's raises on a long name)
        raise InputError(f"'{source}' is no preset and no file. {suggest(str(source), PRESETS)}")
    entries = read_entries(path)
    if not entries:
        notify(f"{source} sets no rule, so it is the same as deluxe.")
    rules = apply_entries(Rules(), entries)
    if rules.rounds > (engines := usual_rounds(rules)):
        notify(f"{source} has {rules.rounds} rounds and {engines} engines, so they start again.")
    return rules, any(entry.key == "rounds" for entry in entries)


def keys_of(switches: Switches) -> set[str]:
    return set(map(normal_key, flattened(switches or {})))


def with_switches(rules: Rules, names_rounds: bool, switches: Switches) -> Rules:
    """A number of rounds that the rules' source names stays, if there are the engines for it."""
    changed = rules.changed(switches) if switches else rules
    if not names_rounds or "rounds" in keys_of(switches):
        return changed
    if usual_rounds(changed) < rules.rounds <= usual_rounds(rules):
        changed = changed.changed({"rounds": usual_rounds(changed)})
        notify(
            f"The rules have {rules.rounds} rounds, but now have engines for only "
            f"{changed.rounds}, so a game has that many."
        )
        return changed
    return changed.changed({"rounds": rules.rounds})


def apply_entries(rules: Rules, entries: list[TypedValue]) -> Rules:
    """The rules with a file's values on top. An error names the line to blame."""
    by_key: dict[str, TypedValue] = {}
    for entry in entries:
        table, _, name = entry.key.rpartition(".")
        with entry.blamed():
            if table and (name in SWITCHES or name in ("base", "name")):
                raise InputError(f"{name} does not belong in [{table}]. Put it above any heading.")
            if by_key.setdefault(normal_key(entry.key), entry) is not entry:
                raise InputError(f"'{normal_key(entry.key)}' is set twice. Remove one.")
    given = {each.key: each.as_typed if each.key == "name" else each.value for each in entries}
    try:
        return (read_base(given.pop("base")) if "base" in given else rules).changed(given)
    except RuleError as error:
        # A changed aim can be what makes a printed word's effects wrong.
        blamed = by_key.get(error.key) or by_key.get(error.key.removesuffix("effects") + "aim")
        raise InputError(f"{blamed.place}: {error}" if blamed else str(error)) from None


def _commented(text: str) -> list[str]:
    return ["", *(f"# {line}" for line in textwrap.wrap(text, _COMMENT_WIDTH))]


def _as_toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def to_toml(rules: Rules) -> str:
    lines = ["# Rules for mtsim: pass this file to --rules. A key left out is as in `deluxe`."]
    lines += ["", f"name = {_as_toml(rules.name)}"] if rules.name else []
    values = rules.to_dict()
    for key, switch in SWITCHES.items():
        if "." not in key:
            lines += _commented(f"{switch.meaning} Values: {switch.allowed}.")
            lines.append(f"{key} = {_as_toml(values[key])}")
    lines += _commented(_WORDS_COMMENT)
    for name, word in rules.words.items():
        lines += ["", f"[words.{name if name.isascii() else _as_toml(name)}]"]
        lines += [f"count = {rules.count[name]}", f"points = {rules.points[name]}"]
        lines += [f"aim = {_as_toml(word.aim)}", f"effects = {_as_toml(word.effects)}"]
    return "\n".join(lines) + "\n"


def differences(rules: Rules, base: Rules) -> dict[str, Value]:
    """The switches that make these rules of `base`."""
    values, usual = rules.to_dict(), base.to_dict()
    changed = {key: value for key, value in values.items() if value != usual.get(key)}
    changed = {key: value for key, value in changed.items() if key not in ("rounds", "name")}
    is_implied = base.changed(changed).rounds == rules.rounds
    return changed if is_implied else changed | {"rounds": rules.rounds}


def rule_options(rules: Rules) -> list[str]:
    """The shortest command-line options that give these rules, with no file."""
    changes = {name: differences(rules, preset) for name, preset in PRESETS.items()}
    preset = min(changes, key=lambda name: len(changes[name]))
    options = [] if preset == "deluxe" else ["--rules", preset]
    for key, value in changes[preset].items():
        options += ["--set", f"{key}={as_text(value)}"]
    return options
