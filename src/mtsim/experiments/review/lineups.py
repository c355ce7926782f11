"""Who plays in a review of a run, and how many games a minute allows them."""

import dataclasses
from collections.abc import Collection, Iterator

from mtsim.base.errors import InputError
from mtsim.base.terminal import notify
from mtsim.bots.expert import Expert
from mtsim.rules.ruleset import Rules
from mtsim.store.manifest import EntrantRecord, Manifest
from mtsim.strategy.loading.entrants import Entrant
from mtsim.tournament.match.setup import Setup
from mtsim.tournament.records import changes, restore_setup
from mtsim.tournament.trust import is_trusted

#: Rough processor seconds that one seat takes over a usual game.
_SAMPLING, _THOUGHTFUL, _PLAIN = 0.7, 0.004, 0.0003
#: What a reviewed seat adds: so many games' worth of finished rounds, and seconds of bookkeeping.
_GAMES_A_SEAT, _SECONDS_A_SEAT = 4, 0.008
_BUDGET_SECONDS = 40
_FEWEST_GAMES, _MOST_GAMES = 10, 2_000


def lineups_of(manifest: Manifest, judge: Entrant, rerun: bool) -> tuple[Setup, Setup]:
    """The run's strategies as they are now, and the judge in the place of each."""
    records = {record.label: record for record in manifest.entrants}
    loaded = {label: _restored(manifest, each, rerun) or judge for label, each in records.items()}
    real = tuple(loaded[record.label] for record in manifest.entrants)
    table = manifest.rules, manifest.players, manifest.seed
    return Setup(real, *table), Setup((judge,) * len(real), *table)


def _restored(manifest: Manifest, record: EntrantRecord, rerun: bool) -> Entrant | None:
    alone = dataclasses.replace(manifest, entrants=[record])
    try:
        if not (rerun or is_trusted(record)):
            raise InputError(
                f"{record.target} is not run, as you have not used it before. If you trust it, "
                "add --rerun."
            )
        setup = restore_setup(alone, strict=False)
    except InputError as error:
        notify(
            f"{error}\nThe logged moves of '{record.label}' are still reviewed. Where it is an "
            "opponent, the judge plays in its place."
        )
        return None
    for change in changes(alone, setup):
        notify(f"{change} Its logged moves are reviewed. As an opponent, it plays as it does now.")
    return setup.entrants[0]


def usual_sample(real: Setup, judge: Entrant, reviewed: Collection[int]) -> int:
    """It goes by the kinds of strategy and not by the clock, so that a review can be repeated."""
    judges, *theirs = _paces(judge, *real.entrants)
    table = sum(theirs) / len(theirs) * real.players
    seats = len(reviewed) / len(theirs) * real.players
    finishing = judges + table * (1 - 1 / real.players)
    seconds = table + seats * (_SECONDS_A_SEAT + judges + _GAMES_A_SEAT * finishing)
    seconds *= real.rules.rounds / Rules().rounds
    return int(min(max(float(f"{_BUDGET_SECONDS / seconds:.1g}"), _FEWEST_GAMES), _MOST_GAMES))


def _paces(*entrants: Entrant) -> Iterator[float]:
    for contender in (entrant.contender() for entrant in entrants):
        is_thoughtful = not contender.is_compiled or issubclass(contender.cls, Expert)
        yield _SAMPLING if contender.samples else _THOUGHTFUL if is_thoughtful else _PLAIN
