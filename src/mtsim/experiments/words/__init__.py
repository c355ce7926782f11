"""The command `mtsim words`."""

from pathlib import Path
from typing import Annotated

import typer

from mtsim._util.values import read_path
from mtsim.cli import options as opt


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a run or a sweep.")],
    details: opt.Details = False,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Print what each word domino is worth, with intervals."""
    from mtsim.experiments.words.words import print_words

    print_words(read_path(run), details, output)
