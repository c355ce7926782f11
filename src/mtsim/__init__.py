"""Strategy simulation and analysis for Mexican Train Deluxe.

The names in __init__.pyi, those of its three modules, and the class in each module of `mtsim.bots`,
are the public API. All else is private.
"""

# Nothing is imported until it is used: the command cannot catch Ctrl-C before this file has run.


def __getattr__(name: str) -> object:
    from mtsim._util.signals import interrupts_deferred

    with interrupts_deferred():  # Numba and NumPy cannot be imported a second time
        import lazy_loader

        find, _, names = lazy_loader.attach_stub(__name__, __file__)
        # `import *` must work without Hypothesis.
        public = [each for each in names if each not in ("__version__", "testing")]
        globals()[name] = public if name == "__all__" else find(name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
