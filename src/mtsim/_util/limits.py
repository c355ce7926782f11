"""Defaults, and limits that lie far above real use."""

import secrets

from mtsim._util.values import read_count, read_whole

MAX_GAMES = 10**11
MAX_SEED = 2**63 - 1
MAX_ENTRANTS = 256
MAX_JOBS = 1024
MAX_LABEL = 200
#: The label of all strategies together, which no entrant may take.
POOLED = "all"
#: Seconds that one game may take.
DEFAULT_TIMEOUT, MAX_TIMEOUT = 600.0, 1_000_000
#: The same in `check`, which should not keep anyone waiting.
CHECK_TIMEOUT = 30.0
DEFAULT_GAMES = 10_000
#: Win rates this close count as equal.
DEFAULT_MARGIN = 0.01
DEFAULT_TUNING_GAMES = 200_000
DEFAULT_TRAINING_GAMES = 20_000
#: The share of training games that `expert` plays against itself, when it is given opponents.
DEFAULT_SELF_PLAY = 0.2
#: The share of them under other rules or with other numbers of players, so that it forgets none.
DEFAULT_VARIETY = 0.3
#: Rounds that `advise` plays out.
DEFAULT_ROLLOUTS, MAX_ROLLOUTS = 20_000, 10**7
DEFAULT_JUDGE = "builtin:expert"

_FRESH_SEED_BITS = 32  # short enough to retype


def read_games(games: object) -> int:
    return read_count("games", games, MAX_GAMES)


def read_seed(seed: object) -> int:
    """The seed given, or a fresh one for None."""
    if seed is None:
        return secrets.randbits(_FRESH_SEED_BITS)
    return read_whole("seed", seed, 0, MAX_SEED)


DEFAULT_DESIGN_GAMES = 150_000
