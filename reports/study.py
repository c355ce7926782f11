"""Make the study again: play its games, and write its page, figures and tables.

    python reports/study.py [--quick]

Games are kept under --work, so a second call only redraws. Empty that folder after changing a
strategy. The page's figures are filled in from the tables; its prose is in page.md.jinja.
"""

import math
import re
from pathlib import Path
from typing import Annotated

import jinja2
import measures
import typer
from drawing import figures
from games import DESIGN, PENALTIES, Games

HERE = Path(__file__).parent
VARIED = [setting.partition("=")[0] for setting in DESIGN["vary"]]
TABLES = [
    *(measures.words, measures.stages, measures.holders, measures.no_tile),
    *(measures.penalties, measures.break_evens, measures.timing, measures.card),
    *(measures.card_lines, measures.ladder, measures.skill, measures.seats, measures.engine),
    *(measures.rule_changes, measures.reading_words, measures.versions, measures.format_words),
    *(measures.format_luck, measures.finalists, measures.edition),
]


def write_page(tables, quick, path):
    def estimate(table, form, **wanted):
        """One row of a table, as `12.3 (11.9 to 12.7)`."""
        rows = tables[table]
        for column, value in wanted.items():
            rows = rows[rows[column] == value]
        if rows.empty or math.isnan(rows.low.item()):
            return "(too few games)"
        if format(rows.low.item(), form) == format(rows.high.item(), form):
            form = re.sub(r"\d", lambda places: str(int(places[0]) + 1), form)
        value, low, high = (format(rows[name].item(), form) for name in ("value", "low", "high"))
        return f"{value} ({low} to {high})"

    def break_even(word, against):
        """A figure that is missing lies past the highest penalty tried."""
        row = tables["break_evens"].set_index(["word", "against"]).loc[word, against]
        value, low, high = (f"{end:,.0f}".replace("nan", f"over {PENALTIES[-1]:,}") for end in row)
        return value if value == low else f"{value} ({low} to {high})"

    def changes(edition):
        rows = tables["finalists"].query("edition == @edition")
        return ", ".join(f"`{key}={value}`" for key in VARIED for value in rows[key])

    text = (HERE / "page.md.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(text, trim_blocks=True, undefined=jinja2.StrictUndefined)
    helpers = {"of": estimate, "break_even": break_even, "changes": changes}
    varied = ", ".join(f"`{key}`" for key in VARIED)
    page = template.render(tables | helpers, tried=PENALTIES, varied=varied, quick=quick)
    path.write_text(page + "\n", encoding="utf-8")


def main(
    quick: Annotated[bool, typer.Option(help="A few games, only to show that it runs.")] = False,
    work: Annotated[Path, typer.Option(help="Where to keep the games.")] = Path("runs/study"),
    out: Annotated[Path | None, typer.Option(help="By default reports/, unless --quick.")] = None,
):
    games, out = Games(work, quick), out or (work / "quick-page" if quick else HERE)
    tables = {measure.__name__: measure(games) for measure in TABLES}
    (out / "study").mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(out / "study" / f"{name}.csv", index=False, float_format="%.5g")
    for name, figure in figures(tables).items():
        figure.savefig(out / "study" / f"{name}.png", dpi=130)
    write_page(tables, quick, out / "README.md")
    print(out / "README.md")


if __name__ == "__main__":
    typer.run(main)
