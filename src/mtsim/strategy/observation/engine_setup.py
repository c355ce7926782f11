"""Getting the engine ready: compiled, and with a rule set written into its structs."""

import functools
import hashlib

from mtsim._jit.entries import Entry
from mtsim._util.terminal import notify
from mtsim.engine.loop import advance
from mtsim.engine.state import RuleValues
from mtsim.rules.ruleset import Rules, tile_points, tile_set, tiles_each, turn_limit
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import WORD_NAMES, Word
from mtsim.strategy.observation.chains import find_best_chain, list_chain
from mtsim.strategy.observation.longest_trail import fix_odd_degree
from mtsim.strategy.observation.sampling import guess_hidden_tiles
from mtsim.strategy.observation.snapshots import take_snapshot
from mtsim.strategy.observation.workspace import Workspace

CHAIN_ENTRIES = (find_best_chain, fix_odd_degree)
#: Only strategies in Python, and those that guess, need these.
VIEW_ENTRIES = (take_snapshot, list_chain, guess_hidden_tiles)


def announce_missing(part: str, *entries: Entry) -> list[Entry]:
    """Return those that the cache lacks, and say so. `part` names what they are for."""
    missing = [entry for entry in entries if entry.needs_compiling]
    if missing:
        what = "the engine" if advance in missing else part
        notify(f"Compiling {what}, which takes up to half a minute. It is kept for next time.")
    return missing


def connect(state: Workspace, has_views: bool = True) -> Workspace:
    """Compile what this state needs all at once, so that nothing waits in the middle of a game."""
    wanted = (advance, *CHAIN_ENTRIES, *(VIEW_ENTRIES if has_views else ()))
    for entry in announce_missing("the players' views", *wanted):
        entry.load()
    state.advance_entry = advance.address
    state.chain_entry, state.odd_degree_entry = find_best_chain.address, fix_odd_degree.address
    state.guess_entry = guess_hidden_tiles.address if has_views else 0
    return state


def configure(
    state: Workspace, rules: Rules, players: int, seed: int, has_views: bool = True
) -> None:
    """Write the rules, the number of players and the seed into a state, and connect it."""
    _write_rules(state.rules, rules.changed({"hand_size": tiles_each(rules, players)}))
    state.players, state.seed = players, seed
    state.rules_id = int.from_bytes(hashlib.blake2b(bytes(state.rules), digest_size=7).digest())
    connect(state, has_views)


def _write_rules(switches: RuleValues, rules: Rules) -> None:
    for key, value in rules.to_dict().items():
        if "." not in key:
            stored = SWITCHES[key].options.index(value) if isinstance(value, str) else value
            setattr(switches, key, stored)
    box = tile_set(rules)
    switches.turn_limit = turn_limit(rules)
    switches.box_size = len(box)
    switches.box[: len(box)] = box
    switches.copies[:] = [rules.count[word] for word in WORD_NAMES]
    for tile in (*box, *Word):
        switches.points[tile] = tile_points(rules, tile)


@functools.lru_cache(maxsize=64)
def read_rules(stored: bytes) -> Rules:
    """The rules in the bytes of a RuleValues. `hand_size` is always a number here."""
    switches = RuleValues.from_buffer_copy(stored)
    values: dict[str, object] = {}
    for key, switch in SWITCHES.items():
        if "." not in key:
            value = getattr(switches, key)
            values[key] = switch.options[value] if switch.options and not switch.bounds else value
    for index, word in enumerate(Word):
        values[f"count.{word}"] = switches.copies[index]
        values[f"points.{word}"] = switches.points[word]
    return Rules(values)
