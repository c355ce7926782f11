"""Getting the engine ready: compiled, and with a rule set written into its structs."""

import hashlib

from mtsim._jit.entries import Entry
from mtsim._util.terminal import notify
from mtsim.engine.loop import advance
from mtsim.rules.ruleset import Rules
from mtsim.strategy.observation.chains import find_best_chain, list_chain
from mtsim.strategy.observation.longest_trail import fix_odd_degree
from mtsim.strategy.observation.lookahead import find_way_out
from mtsim.strategy.observation.rule_values import rule_values
from mtsim.strategy.observation.sampling import guess_hidden_tiles
from mtsim.strategy.observation.snapshots import take_snapshot
from mtsim.strategy.observation.workspace import Workspace

SEARCH_ENTRIES = (find_best_chain, fix_odd_degree, find_way_out)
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
    wanted = (advance, *SEARCH_ENTRIES, *(VIEW_ENTRIES if has_views else ()))
    for entry in announce_missing("the players' views", *wanted):
        entry.load()
    state.advance_entry, state.way_out_entry = advance.address, find_way_out.address
    state.chain_entry, state.odd_degree_entry = find_best_chain.address, fix_odd_degree.address
    state.guess_entry = guess_hidden_tiles.address if has_views else 0
    return state


def configure(
    state: Workspace, rules: Rules, players: int, seed: int, has_views: bool = True
) -> None:
    """Write the rules, the number of players and the seed into a state, and connect it."""
    state.rules, state.players, state.seed = rule_values(rules, players), players, seed
    state.rules_id = int.from_bytes(hashlib.blake2b(bytes(state.rules), digest_size=7).digest())
    connect(state, has_views)
