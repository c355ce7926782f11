"""Strategy simulation and analysis for Mexican Train Deluxe.

The names listed here and in `mtsim.testing`, and the class in each module of `mtsim.bots`, are the
public API. All else is private.
"""

__version__ = "0.1.0"

# Not from `typing`: the command cannot catch Ctrl-C until this file has been imported.
TYPE_CHECKING = False

# Imported on first use, so that `mtsim --help` loads no heavy library.
_HOMES = {
    "errors": ("IllegalMove", "InputError", "MtsimError", "RunError", "StrategyError"),
    "rules.tiles": (
        *("MEXICAN", "NONE", "Word", "tile"),
        *("fits", "high_end", "is_double", "is_word", "low_end"),
    ),
    "rules.ruleset": ("Rules",),
    "strategy.base": ("CompiledStrategy", "Strategy"),
    "strategy.move": ("Kind", "Move"),
    "strategy.view": ("Position", "View"),
    "manual.game": ("Game",),
    "api": ("Run", "load", "resume", "run"),
    "experiments.advice": ("advise",),
    "experiments.checking": ("check",),
    "experiments.comparing": ("compare",),
    "experiments.sweeping": ("sweep",),
    "experiments.word_timing": ("timing",),
    "experiments.tuning": ("tune",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

if TYPE_CHECKING:
    from mtsim import figures
    from mtsim.api import Run, load, resume, run
    from mtsim.errors import IllegalMove, InputError, MtsimError, RunError, StrategyError
    from mtsim.experiments.advice import advise
    from mtsim.experiments.checking import check
    from mtsim.experiments.comparing import compare
    from mtsim.experiments.sweeping import sweep
    from mtsim.experiments.tuning import tune
    from mtsim.experiments.word_timing import timing
    from mtsim.manual.game import Game
    from mtsim.rules.ruleset import Rules
    from mtsim.rules.tiles import (
        MEXICAN,
        NONE,
        Word,
        fits,
        high_end,
        is_double,
        is_word,
        low_end,
        tile,
    )
    from mtsim.strategy.base import CompiledStrategy, Strategy
    from mtsim.strategy.move import Kind, Move
    from mtsim.strategy.view import Position, View
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'mtsim' has no attribute '{name}'")
        from importlib import import_module

        from mtsim.signals import interrupts_deferred

        with interrupts_deferred():  # Numba and NumPy cannot be imported a second time
            if name == "figures":
                return import_module("mtsim.figures")
            globals()[name] = getattr(import_module(f"mtsim.{_HOME_OF[name]}"), name)
        return globals()[name]


__all__ = [
    "MEXICAN",
    "NONE",
    "CompiledStrategy",
    "Game",
    "IllegalMove",
    "InputError",
    "Kind",
    "Move",
    "MtsimError",
    "Position",
    "Rules",
    "Run",
    "RunError",
    "Strategy",
    "StrategyError",
    "View",
    "Word",
    "advise",
    "check",
    "compare",
    "figures",
    "fits",
    "high_end",
    "is_double",
    "is_word",
    "load",
    "low_end",
    "resume",
    "run",
    "sweep",
    "tile",
    "timing",
    "tune",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
