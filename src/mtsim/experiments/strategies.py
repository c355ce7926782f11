"""`mtsim strategies`."""

from mtsim._util.terminal import printable
from mtsim.cli import options as opt
from mtsim.cli.output import paragraph, print_data, say

_INDENT = " " * 4


def command(output: opt.Output = opt.Format.TABLE) -> None:
    """List the strategies that can be named, without running any."""
    import pandas as pd

    from mtsim.plugins.naming import list_strategies

    listings = list_strategies()
    if print_data(pd.DataFrame(listings), output):
        return
    for each in listings:
        say(printable(f"{each.name} ({', '.join(filter(None, (each.kind, each.source)))})"))
        for text in filter(None, (each.description, each.parameters)):
            say(paragraph(text, _INDENT))
