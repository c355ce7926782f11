"""Who plays, under which rules, on which deals."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from mtsim._jit.precompile import compiled_meanwhile, loader_of
from mtsim._util.errors import InputError
from mtsim._util.limits import read_seed
from mtsim.analysis.words.turns import read_rounds
from mtsim.engine.loop import advance
from mtsim.game.batch import play_batch
from mtsim.plugins.entrants import Entrant, StrategyLike, resolve_all
from mtsim.plugins.loaded import prepare_playout
from mtsim.rules.files import RulesLike, Switches, load_rules, rule_options
from mtsim.rules.ruleset import Rules, read_players
from mtsim.rules.tiles import MAX_PLAYERS, MIN_PLAYERS
from mtsim.store.manifest import strategy_command
from mtsim.strategy.asking import pick_best_scored
from mtsim.strategy.observation.engine_setup import SEARCH_ENTRIES, VIEW_ENTRIES, announce_missing
from mtsim.strategy.rng import roll

Strategies = StrategyLike | Sequence[StrategyLike]

USUAL_PLAYERS = 4
#: The engine, its batches and the chain search take about half of a usual first run's compiling.
_HELPERS_SHARE = 3
_OF_VIEWS = (*VIEW_ENTRIES, roll, pick_best_scored)


@dataclass(frozen=True)
class MatchConfig:
    """The entrants, rules, players and seed. With a game's number they decide the game."""

    entrants: tuple[Entrant, ...]
    rules: Rules
    players: int
    seed: int

    @property
    def labels(self) -> list[str]:
        return [entrant.label for entrant in self.entrants]

    def command(self, name: str, *options: object) -> str:
        table = ["--players", self.players, "--seed", self.seed, *rule_options(self.rules)]
        return strategy_command(name, [each.spec for each in self.entrants], [*options, *table])

    def prepare(self, with_help: bool = False) -> None:
        """Compile, once, so that workers find everything in the cache. Help takes a second core."""
        strategies = [each.loaded() for each in {id(e): e for e in self.entrants}.values()]
        needs_views = any(each.needs_views for each in strategies)
        part = "the loop that plays games" if play_batch.needs_compiling else "the players' views"
        missing = announce_missing(
            part, advance, play_batch, *SEARCH_ENTRIES, *_OF_VIEWS * needs_views
        )
        has_help = with_help and advance in missing
        missing += [read_rounds] * has_help  # for a turn log; one process has time to spare
        # While the strategies take longer, the helper goes on to what other commands will need.
        loaders = [entry.loader for entry in (*missing, *_OF_VIEWS)] + [loader_of(prepare_playout)]
        with compiled_meanwhile(loaders if has_help else []) as wait:
            for loaded in strategies:
                loaded.prepare()
            for entry in reversed(missing[_HELPERS_SHARE:]):
                entry.load()
            wait(lambda: any(entry.needs_compiling for entry in missing))
        for entry in missing:
            entry.load()


def default_players(strategies: int, partners: bool = False) -> int:
    """A seat for each strategy. With partners, up to three have a team each."""
    if partners:
        seats = 2 * strategies if strategies < USUAL_PLAYERS else strategies + strategies % 2
        return min(max(seats, USUAL_PLAYERS), MAX_PLAYERS)
    return strategies if MIN_PLAYERS <= strategies <= MAX_PLAYERS else USUAL_PLAYERS


def repeated(entrants: Sequence[Entrant], seats: int) -> tuple[Entrant, ...]:
    """The list, repeated until it fills the seats."""
    return tuple(itertools.islice(itertools.cycle(entrants), max(seats, len(entrants))))


def seat(entrants: Sequence[Entrant], players: object, rules: Rules, seed: int) -> MatchConfig:
    usual = default_players(len(entrants), rules.partners)
    seats = read_players(rules, usual if players is None else players)
    if rules.partners and len(entrants) > seats:
        raise InputError(
            f"With partners every strategy plays in every game, and {len(entrants)} do not fit "
            f"{seats} seats. Name fewer, or seat more players."
        )
    return MatchConfig(repeated(entrants, seats), rules, seats, seed)


def read_config(
    strategies: Strategies, players: object, seed: object, rules: RulesLike, switches: Switches
) -> MatchConfig:
    ruleset, chosen_seed = load_rules(rules, switches), read_seed(seed)
    return seat(resolve_all(strategies), players, ruleset, chosen_seed)
