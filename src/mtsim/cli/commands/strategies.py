"""`mtsim strategies`."""

from mtsim.base.terminal import printable
from mtsim.cli import options as opt
from mtsim.cli.output import paragraph, print_data
from mtsim.cli.streams import say

_INDENT = " " * 4


def strategies(output: opt.Output = opt.Format.TABLE) -> None:
    """List the strategies that can be named, without running any."""
    import pandas as pd

    from mtsim.strategy.loading.catalog import list_strategies

    listings = list_strategies()
    if print_data(pd.DataFrame(listings), output):
        return
    for each in listings:
        say(printable(f"{each.name} ({', '.join(filter(None, (each.kind, each.source)))})"))
        for text in filter(None, (each.description, each.parameters)):
            say(paragraph(text, _INDENT))
