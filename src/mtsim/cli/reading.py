"""Commands that print statistics of a stored run."""

import typer

commands = typer.Typer()


def print_win_rates(run, output):
    print(run.games.group_by("strategy").mean().collect())
