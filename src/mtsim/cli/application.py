"""All of the commands, as one application.

Each imports what is slow only when it runs, so that help and completion are quick.
"""

import importlib
import itertools
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from mtsim._util import __version__
from mtsim.cli.output import results_kept_apart

#: By what a user wants to do. Each is the function `command` of that module in `experiments`.
_SECTIONS = {
    "Run a tournament": ("run", "resume", "rules", "strategies"),
    "See what happened": ("winrates", "words", "report", "replay", "export"),
    "Write a strategy": ("new", "check", "debug", "review"),
    "Find the best strategy": ("compare", "rank", "tune", "train"),
    "Test the game's balance": ("balance", "sweep", "design"),
    "Play better yourself": ("play", "advise", "timing"),
}
_ONE_LINE = 100


class _Commands(TyperGroup):
    """Loads each command on demand, and lists them in sections."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(itertools.chain(*_SECTIONS.values()))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = importlib.import_module(f"mtsim.experiments.{cmd_name}").command
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(command if cmd_name == "debug" else results_kept_apart()(command))
        return typer.main.get_command(single)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.list_commands(ctx):  # Typer suggests among the loaded commands
            self.commands = {name: self.get_command(ctx, name) for name in self.list_commands(ctx)}
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, self.list_commands(ctx)))
        for heading, names in _SECTIONS.items():
            summaries = (
                self.get_command(ctx, name).get_short_help_str(_ONE_LINE) for name in names
            )
            with formatter.section(heading):
                formatter.write_dl(
                    list(zip((n.ljust(widest) for n in names), summaries, strict=True))
                )


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mtsim {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


app = typer.Typer(
    cls=_Commands,
    callback=_root,
    help="Simulate and analyse strategies for Mexican Train Deluxe.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
