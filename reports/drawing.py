"""The study's figures. Each is rows of dots with their intervals, in one or more panels."""

import numpy as np
from estimates import ESTIMATE
from matplotlib.figure import Figure

#: Okabe and Ito's colours, each with a marker of its own.
STYLES = [("#0072B2", "o"), ("#D55E00", "s"), ("#009E73", "^")]
WIDTH, ROW_HEIGHT, FRAME_HEIGHT, SPREAD = 9, 0.36, 1.5, 0.24


def dots(table, row, panel, title, label, series=None, share_x=True):
    """`panel` gives a row's panel, as in "{players} players". A table with `par` holds rates."""
    titles = [panel.format_map(each) for each in table.to_dict("records")]
    rows, panels = list(table[row].unique()), table.groupby(np.array(titles), sort=False)
    figure = Figure((WIDTH, FRAME_HEIGHT + ROW_HEIGHT * len(rows)), layout="constrained")
    [axes] = figure.subplots(1, len(panels), sharey=True, sharex=share_x, squeeze=False)
    for ax, (name, part) in zip(axes, panels, strict=True):
        _draw(ax, part, part[row].map(rows.index), series)
        ax.set_title(name, fontsize="medium")
        ax.set_yticks(range(len(rows)), rows)
        ax.set_ylim(len(rows) - 0.5, -0.5)
    if series:
        axes[0].legend(title=series.capitalize(), loc="lower right")
    figure.suptitle(title, fontweight="bold")
    figure.supxlabel(
        f"{label}, with 95% intervals (some hide behind their dots)", fontsize="medium"
    )
    return figure


def _draw(ax, table, places, series):
    names = table[series].unique() if series else [None]
    for index, (name, (colour, marker)) in enumerate(zip(names, STYLES, strict=False)):
        chosen = (table[series] == name).to_numpy() if series else slice(None)
        part, heights = table[chosen], places[chosen] + SPREAD * (index - (len(names) - 1) / 2)
        ax.hlines(heights, part.low, part.high, color=colour)
        ax.plot(part.value, heights, marker, color=colour, markersize=5, label=name)
    is_rate = "par" in table
    ax.axvline(table.par.iloc[0] if is_rate else 0, color="0.4", linestyle="--", linewidth=1)
    if is_rate:
        ax.xaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.4g}%")
        ax.locator_params("x", nbins=5)
    ax.grid(color="0.92")
    ax.tick_params(left=False)
    ax.spines[["top", "right", "left"]].set_visible(False)


def figures(tables):
    order = tables["words"].query("strategy == 'expert' and how == 'dealt'").set_index("word").value

    def by_worth(table):
        table = table.sort_values("word", key=lambda words: -words.map(order), kind="stable")
        return table.assign(word=table.word.str.title())

    lines = tables["card_lines"]
    lines = lines.assign(
        name=lines.line.astype(str) + ". " + lines.name,
        measure=lines.measure.map({"win": "Games won, in a hundred", "margin": "Points a round"}),
        **{end: lines[end].where(lines.measure != "win", 100 * lines[end]) for end in ESTIMATE},
    )
    return {
        "words": dots(
            by_worth(tables["words"]),
            "word",
            "When {how}",
            "What a word is worth, at a table of four equal players",
            "Points gained in the round over the average opponent",
            series="strategy",
        ),
        "holders": dots(
            by_worth(tables["holders"]),
            "word",
            "Against three {opponents}",
            "What being dealt a word is worth, by who holds it and who sits opposite",
            "Points gained in the round over the average opponent",
            series="holder",
        ),
        "timing": dots(
            by_worth(tables["timing"]),
            "word",
            "{stage}",
            "Play a word now, or wait a move? Among experts, by stage of the round",
            "Points gained by playing it now",
        ),
        "card": dots(
            lines,
            "name",
            "{measure}",
            "What each line of the card is worth, against three planners",
            "Lost by ignoring that line alone",
            share_x=False,
        ),
        "formats": dots(
            by_worth(tables["format_words"]).assign(panel="When dealt"),
            "word",
            "{panel}",
            "What partners and the short game do to the words, among experts",
            "Points gained in the round over the average opponent",
            series="format",
        ),
        "ladder": dots(
            tables["ladder"],
            "strategy",
            "{players} players",
            "How often each strategy wins",
            "Games won for each seat held (dashed: par)",
        ),
    }
