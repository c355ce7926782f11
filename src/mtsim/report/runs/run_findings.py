"""A run's findings in plain sentences. None claims more than its intervals support."""

from mtsim.analysis.patterns import final_scores, round_endings, within_rounds
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.base.messages import counted, in_words, interval
from mtsim.report.pages.claims import Finding, close_rivals, named, scaled, side_of, some_of
from mtsim.report.runs.balance_findings import game_length, skill_findings
from mtsim.report.runs.run_subject import RunSubject
from mtsim.report.runs.word_findings import word_findings


def run_findings(run: RunSubject) -> list[Finding]:
    found = [Finding("Who wins", who_wins(run)), Finding("Which words matter", word_findings(run))]
    found.append(Finding("Skill and luck", skill_findings(run, _has_leaders(run))))
    found.append(Finding("Where you sit", _seats(run) + _opener(run)))
    if run.stored.has("rounds"):
        found.append(Finding("How it goes", game_length(run) + _rounds(run) + _leader(run)))
    return found


def _rates(run: RunSubject) -> dict[str, Estimate]:
    return {named(label): estimate_in(row, "win_rate", "") for label, row in run.ranking.iterrows()}


def _has_leaders(run: RunSubject) -> bool:
    """Whether `who_wins` finds any difference."""
    rates = _rates(run)
    return len(rates) > 1 and (not close_rivals(rates) or bool(_against_par(rates, run.par)))


def who_wins(run: RunSubject) -> list[str]:
    rates = _rates(run)
    best, *rivals = rates
    if not rivals:
        return [f"Only {best} played, so each seat wins its fair share, {run.par:.1%}."]
    close = close_rivals(rates)
    record = f"{interval(*rates[best], '.1%')} of games per seat, where par is {run.par:.1%}"
    if not close:
        second = f"{rivals[0]}, the next best," if len(rivals) > 1 else rivals[0]
        sentences = [
            f"{best} wins most: {record}.",
            f"That is clearly ahead of {second} at {interval(*rates[rivals[0]], '.1%')}.",
        ]
    else:
        games = counted(run.stored.game_count, "game")
        sentences = [
            f"There is no clear winner in {games}.",
            f"{best} wins {record}, but cannot be told apart from {some_of(close)}.",
        ]
    return [" ".join(sentences)] + (_against_par(rates, run.par) if len(rivals) > 1 else [])


def _against_par(rates: dict[str, Estimate], par: float) -> list[str]:
    sides = {label: side_of(rate, par, len(rates)) for label, rate in rates.items()}
    groups = [
        f"{heading} par: {some_of(labels)}."
        for heading, wanted in (("Above", 1), ("Below", -1))
        if (labels := [label for label, side in sides.items() if side == wanted])
    ]
    return [" ".join(groups)] if groups else []


def _seats(run: RunSubject) -> list[str]:
    rates = [
        estimate_in(row, "win_rate") for _, row in run.table(final_scores.seat_win_rates).iterrows()
    ]
    unusual = [
        f"seat {seat} wins {interval(*rate, '.1%')}"
        for seat, rate in enumerate(rates)
        if side_of(rate, run.par, len(rates))
    ]
    if not unusual:
        return ["No seat wins clearly more or less than par."]
    return [f"Seats differ from the par of {run.par:.1%}: {in_words(unusual)}."]


def _opener(run: RunSubject) -> list[str]:
    if not run.stored.has("turns"):
        return []
    saved = estimate_in(run.table(within_rounds.opener_advantage).iloc[0], "saved")
    side = side_of(saved, 0, among=1, games=run.stored.game_count)
    if not side:
        return ["Opening a round has no clear effect on the score."]
    effect = f"{'saves' if side > 0 else 'costs'} {interval(*scaled(saved, side), '.1f')}"
    return [f"Opening a round {effect} points against the table's mean."]


def _rounds(run: RunSubject) -> list[str]:
    turns, blocked = (estimate_in(run.overall_rounds, name) for name in ("turns", "blocked"))
    return [
        f"A round lasts {interval(*turns, '.1f')} turns on average, and "
        f"{interval(*blocked, '.1%')} of rounds are blocked."
    ]


def _leader(run: RunSubject) -> list[str]:
    leaders = run.table(round_endings.leaders)
    if leaders.empty:
        return []
    halfway = leaders.iloc[(len(leaders) - 1) // 2]
    wins = interval(*estimate_in(halfway, "wins"), ".1%")
    return [f"The leader after round {halfway['round']:.0f} goes on to win {wins} of games."]
