"""The command line's shared parts. Each command is in `experiments`, with its Python function.

Nothing is imported until `main` runs, as Ctrl-C before then would print a traceback.
"""

INTERRUPTED = 130


def main() -> None:
    try:
        from mtsim.cli.process import run_and_exit

        run_and_exit()
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
