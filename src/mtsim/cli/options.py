"""Arguments and options. Each means the same in every command that takes it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from mtsim._util.errors import InputError


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


_STRATEGY_HELP = (
    "A name, file.py, file.py:Class or module:Class. Add ,NAME=VALUE or put LABEL= first."
)

#: A hint to play on offers this many times the games, which about halves an interval.
MORE_GAMES = 4

StrategyName = Annotated[str, Argument(metavar="STRATEGY", help=_STRATEGY_HELP)]
StrategyNames = Annotated[list[str], Argument(metavar="STRATEGY", help=_STRATEGY_HELP)]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]

Games = Annotated[str, Option("--games", metavar="N", help="Whole games: 5000, 50k, 1M or 1e6.")]
Players = Annotated[
    int | None,
    Option(
        "--players",
        metavar="P",
        help="Seats, 2 to 8. With fewer strategies the list repeats; with more, each game draws "
        "its table at random. By default, one for each of 2 to 8 strategies, or else 4.",
    ),
]
#: `--players` where the opponents come from `--against`.
Seats = Annotated[int | None, Option("--players", metavar="P", help="Seats, 2 to 8; by default 4.")]
Seed = Annotated[int | None, Option("--seed", metavar="S", help="By default, a fresh one.")]
Jobs = Annotated[
    int | None, Option("--jobs", metavar="J", help="Worker processes; by default, every core.")
]
RulesName = Annotated[
    str, Option("--rules", metavar="NAME|FILE", help="A preset, such as deluxe, or a TOML file.")
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one rule; see `mtsim rules`. Repeatable."),
]
LogLevel = Annotated[
    str, Option("--log", metavar="games|rounds|turns", help="Finest table to store.")
]
OutFolder = Annotated[
    Path | None,
    Option("--out", metavar="DIR", help="Where to store it; by default, a new folder in runs/."),
]
#: `--out` for a job that needs no folder if it is soon over.
OutFolderIfLong = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="DIR",
        help="Where to store it; by default, a new folder in runs/ unless it is soon over.",
    ),
]
Timeout = Annotated[
    float, Option("--timeout", metavar="SECONDS", help="Stop if one game takes longer than this.")
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
]
Against = Annotated[
    list[str] | None,
    Option("--against", metavar="STRATEGY", help="An opponent; by default planner. Repeatable."),
]
Details = Annotated[
    bool, Option("--details", help="Show every figure in the table, as json and csv do.")
]
Rerun = Annotated[bool, Option("--rerun", help="Allow the plugins that the folder names to run.")]
Output = Annotated[Format, Option("--format", case_sensitive=False, help="How to print results.")]


def split_setting(text: str, example: str) -> tuple[str, str]:
    key, equals, value = text.rpartition("=")
    if not equals or not key.strip():
        raise InputError(f"'{text}' needs a key and a value, as in {example}.")
    return key.strip(), value.strip()


def switches(settings: list[str] | None) -> dict[str, str]:
    return dict(split_setting(text, "--set count.wild=4") for text in settings or ())


def playing(
    jobs: int | None, rules: str, settings: list[str] | None, timeout: float, scheduler: str | None
) -> dict[str, Any]:
    """The keyword arguments that every function which plays games takes."""
    table = {"rules": rules, "set": switches(settings)}
    return {**table, "jobs": jobs, "timeout": timeout, "scheduler": scheduler}
