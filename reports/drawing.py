"""The study's figures. Each is rows of dots with their intervals, in one or more panels."""

from matplotlib.figure import Figure

#: Okabe and Ito's colours, each with a marker of its own.
STYLES = [("#0072B2", "o"), ("#D55E00", "s"), ("#009E73", "^")]
WIDTH, ROW_HEIGHT, FRAME_HEIGHT, SPREAD = 9, 0.36, 1.5, 0.24


def dots(table, row, panel, title, label, series=None, share_x=True):
    """A panel for each value of `panel`. A table with a `par` column holds rates."""
    rows, panels = list(table[row].unique()), table.groupby(panel, sort=False)
    figure = Figure((WIDTH, FRAME_HEIGHT + ROW_HEIGHT * len(rows)), layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True, sharex=share_x)
    for ax, (name, part) in zip(axes, panels, strict=True):
        _draw(ax, part, part[row].map(rows.index), series)
        ax.set_title(f"{name} players" if panel == "players" else name, fontsize="medium")
        ax.set_yticks(
            range(len(rows)), [f"seat {each}" if row == "seat" else each for each in rows]
        )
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
    timing = tables["timing"].query("target == 'chosen' and stage != 'any'")
    return {
        "ladder": dots(
            tables["ladder"],
            "strategy",
            "players",
            "How often each strategy wins",
            "Games won for each seat held (dashed: par)",
        ),
        "words": dots(
            tables["words"],
            "word",
            "strategy",
            "What being dealt a word is worth",
            "Points gained in the round over the average opponent",
            series="price",
        ),
        "timing": dots(
            timing,
            "word",
            "stage",
            "Play a word now, or wait a move? By stage of the round",
            "Points gained by playing it now",
        ),
        "seats": dots(
            tables["seats"],
            "seat",
            "players",
            "How often each seat wins, among equal players",
            "Games won (dashed: par)",
            share_x=False,
        ),
    }
