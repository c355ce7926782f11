"""The command line. Each command parses, calls one function and prints.

Nothing is imported until `main` runs, as Ctrl-C before then would print a traceback.
"""

INTERRUPTED = 130


def main() -> None:
    try:
        from mtsim.cli.process import run_and_exit

        run_and_exit()
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None


def __getattr__(name: str) -> object:
    if name != "app":
        raise AttributeError(f"module 'mtsim.cli' has no attribute '{name}'")
    from mtsim.cli.application import application

    return globals().setdefault(name, application())
