"""`mtsim play`: a person against strategies, at the terminal."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

import numpy as np

from mtsim._jit.precompile import compiled_meanwhile, loader_of
from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError, RunError
from mtsim._util.limits import DEFAULT_JUDGE
from mtsim._util.messages import command_line, counted, in_words
from mtsim.analysis.teams import team_sums
from mtsim.engine.loop import NEEDS_CHOICE
from mtsim.experiments.play.interactive import YOU, InteractiveGame, person_called, seat_person
from mtsim.experiments.play.menus import Dialogue, Quit, Undo
from mtsim.experiments.play.narration import names_for, news
from mtsim.experiments.play.recorder import GameRecorder
from mtsim.experiments.play.screen import (
    Screen,
    hand_line,
    heading,
    leftover_lines,
    score_lines,
    table_lines,
)
from mtsim.experiments.replay.actions import describe_ending, subject
from mtsim.experiments.review.judges import prepare_default_judge, read_judge
from mtsim.experiments.review.one_game import GameReviewer
from mtsim.experiments.runs import PathLike, Run
from mtsim.game.config import Strategies
from mtsim.game.following import EVERY_MOVE, follow
from mtsim.game.game import Game
from mtsim.game.logged import explaining_disagreement, logs_of, turns_of
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.tiles import NONE, Kind
from mtsim.runner.cores import read_jobs
from mtsim.runner.records import check_trust, restore_config
from mtsim.store.layout import PERSON
from mtsim.store.reader import StoredRun
from mtsim.strategy.wording import hand_text, move_text

_COSTLIEST = 3


@shared_parameters
def play(
    strategies: Strategies,
    players: int | None = None,
    seed: int | None = None,
    *,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    out: PathLike | None = None,
    name: str = PERSON,
) -> Run | None:
    """Take seat 0 against these strategies, with moves read from standard input.

    Parameters
    ----------
    {strategies, players, seed, rules, set, out}
    name : str
        Your label in the stored game.

    Returns
    -------
    Run or None
        The stored game, or None if you leave before your first move.

    Examples
    --------
    >>> import contextlib, io
    >>> from unittest.mock import patch
    >>> with patch("sys.stdin", io.StringIO("quit")), contextlib.redirect_stdout(io.StringIO()):
    ...     stored = mtsim.play("greedy", seed=1)
    >>> print(stored)
    None
    """
    config = seat_person(strategies, players, seed, rules, set, name)
    with GameRecorder(config) as recorder:
        recorder.begin(out)
        config.prepare()
        return _play_on(InteractiveGame(config), recorder)


def resume_game(folder: Path, games: int | None, rerun: bool) -> None:
    """Go on with a person's unfinished game, from its last stored move."""
    stored = StoredRun(folder)
    manifest = stored.manifest
    if games not in (None, 1) or not stored.is_unfinished:
        state = "is one game" if stored.is_unfinished else "is over"
        raise InputError(
            f"A person played in this run, which {state}. For another game, use `mtsim play` "
            "with a new --out."
        )
    person, *records = manifest.entrants
    check_trust(records, folder, rerun)
    others = restore_config(dataclasses.replace(manifest, entrants=records))
    config = dataclasses.replace(others, entrants=(person_called(person.label), *others.entrants))
    with GameRecorder(config) as recorder:
        recorder.go_on(folder, manifest)
        config.prepare()
        _play_on(InteractiveGame(config, _moves_in(stored)), recorder)


def _moves_in(stored: StoredRun) -> list[int]:
    manifest = stored.manifest
    with stored.suspecting_files(), explaining_disagreement(manifest):
        [log] = logs_of(stored, turns_of(stored, 0))
        state = Game(manifest.players, manifest.seed, rules=manifest.rules)._state
        stops = follow(state, log, EVERY_MOVE)
        return [move for status, move in stops if status == NEEDS_CHOICE and move != NONE]


def _play_on(session: InteractiveGame, recorder: GameRecorder) -> Run | None:
    """Play, while a second core compiles the judge that will review the game."""
    judge = read_judge(DEFAULT_JUDGE).loaded()
    is_wanted = judge.needs_compiling and read_jobs(None) > 1
    with compiled_meanwhile([loader_of(prepare_default_judge)] * is_wanted) as wait:
        loop = _GameLoop(session, recorder)
        return _play_and_review(loop, recorder, lambda: wait(lambda: judge.needs_compiling))


def _play_and_review(
    loop: "_GameLoop", recorder: GameRecorder, wait_for_judge: Callable[[], object]
) -> Run | None:
    try:
        loop.play_game()
    except (Quit, KeyboardInterrupt, RunError) as stop:
        try:
            loop.break_off()
        except RunError:  # the disk is still full, yet earlier moves are stored
            loop.say_where_it_is()
            raise
        if not isinstance(stop, Quit):
            loop.say_where_it_is()
            raise
    recorder.close()
    if not recorder.has_stored:
        return None
    run = Run(recorder.folder)
    try:
        wait_for_judge()
        loop.tell_costliest(run)
    finally:
        loop.say_where_it_is()
    return run


class _GameLoop:
    """Plays the game, and says all that is said in the course of it."""

    def __init__(self, session: InteractiveGame, recorder: GameRecorder) -> None:
        self._recorder, self._screen = recorder, Screen(session.config.rules.words)
        self._names = names_for(session.config.labels)
        self._take_up(session)

    def _take_up(self, session: InteractiveGame) -> None:
        self._session, self._dialogue = session, Dialogue(session, self._screen, self._names)
        #: How many of this round's scenes have been told.
        self._told = 0
        #: The person's hand at each round and step where they moved.
        self._hands: dict[tuple[int, int], tuple[int, ...]] = {}

    @property
    def _totals(self) -> list[int]:
        return self._session.state.totals[: self._session.config.players]

    def play_game(self) -> None:
        partner, seats = self._session.state.rules.partner, range(1, self._session.config.players)
        others = in_words(self._names.player(seat) for seat in seats if seat != partner)
        team = f"with {self._names.player(partner)} " if partner else ""
        self._screen.say(f"You play {team}against {others}. The lowest total wins.")
        self._screen.say("Type a move's number, or a tile such as 12-5. Also: hint, help, quit.")
        while not self._play_rounds():
            self._screen.say("Your last choice is taken back.", "bold")
            self._take_up(self._session.before_last_choice())
        self._screen.say()
        self._screen.say(self._standing("win", "wins", "share the win"), "bold")

    def _play_rounds(self) -> bool:
        """Play to the game's end. False if the person takes a choice back."""
        session = self._session
        try:
            self._play_round()
            while not session.state.over:
                if not session.earlier:
                    self._dialogue.pause(f"Press Enter for round {session.state.round + 1}")
                self._play_round()
        except Undo:
            return False
        return True

    def _play_round(self) -> None:
        session, before = self._session, self._totals
        session.deal()
        self._told = 0
        while not session.state.is_round_over:
            if session.earlier:
                self._repeat_move()
            elif session.state.seat == YOU:
                self._take_turn()
            else:
                session.let_opponent_move()
        if not session.earlier:
            self._recorder.keep(session)
            self._tell_news()
            self._screen.say(describe_ending(session.state.winner, self._names), "bold")
            for line in leftover_lines(session, self._names):
                self._screen.say(line, hang=2)
            self._screen.show(score_lines(session, self._names, before))
        session.end_round()

    def _repeat_move(self) -> None:
        session = self._session
        if session.state.seat == YOU:
            self._hands[session.state.round, session.state.event_count] = session.view.hand
            self._told = len(session.scenes)
        session.repeat_move()
        if not session.earlier:
            self._recorder.keep(session)

    def _take_turn(self) -> None:
        session, screen = self._session, self._screen
        first, *others = session.state.legal_moves
        if not others and not (screen.is_live and self._is_worth_seeing(first.kind)):
            session.play(first)
            return
        self._tell_news()
        screen.show([*table_lines(session, self._names), ""])
        screen.say(hand_line(session.view), hang=2)
        move = self._dialogue.ask()
        self._hands[session.state.round, session.state.event_count] = session.view.hand
        session.play(move)
        if not session.state.is_round_over:
            self._recorder.keep(session)

    def _is_worth_seeing(self, only_move: Kind) -> bool:
        """Whether to show a forced move: any but a pass that ends a turn under way."""
        events = self._session.scenes[-1].events
        has_begun = bool(events) and events[-1].turn == self._session.state.turn
        return only_move != Kind.PASS or not has_begun

    def _tell_news(self) -> None:
        scenes, screen = self._session.scenes, self._screen
        screen.say()
        screen.say(heading(self._session.view), "dim")
        for sentence in news(scenes[self._told :], self._names):
            screen.say(sentence, hang=2)
        screen.say()
        self._told = len(scenes)

    def _standing(self, you_do: str, one_does: str, several_do: str) -> str:
        partners = self._session.config.rules.partners
        totals = team_sums(np.array(self._totals), partners).tolist()
        best = [seat for seat, total in enumerate(totals) if total == min(totals)]
        names = [subject(seat, self._names) for seat in best]
        verb = (
            several_do
            if len(best) > 1 + partners
            else you_do
            if best == [YOU] or partners
            else one_does
        )
        yours = (
            ""
            if YOU in best
            else f" {'Your team has' if partners else 'You have'} {totals[YOU]:,}."
        )
        return f"{in_words(names)} {verb} with {counted(min(totals), 'point')}.{yours}"

    def break_off(self) -> None:
        recorder, session = self._recorder, self._session
        self._screen.say()
        if not (self._hands or recorder.has_stored):
            self._screen.say("You made no move, so nothing is stored.")
            return
        if session.earlier or not session.scenes:  # what is stored goes further
            return
        recorder.keep(session)
        if session.state.over:
            return
        has_scores = session.state.round > 1 or session.state.is_round_over
        when = f"{'after' if session.state.is_round_over else 'in'} round {session.state.round}"
        standing = self._standing("lead", "leads", "share the lead") if has_scores else ""
        self._screen.say(f"Stopped {when}: the game is unfinished. {standing}", "bold")

    def tell_costliest(self, run: Run) -> None:
        screen, stored, judge = self._screen, run._stored, read_judge(DEFAULT_JUDGE)
        reviewer = GameReviewer(stored.manifest, judge, run.seed, self._names)
        [log] = logs_of(stored, turns_of(stored, 0))
        verdicts = reviewer.verdicts(log, [YOU], lambda choice: True)
        mistakes = [each for each in verdicts if each.cost.value > 0]
        screen.say()
        if not verdicts:
            screen.say("You had no choice to make.")
            return
        screen.say(
            f"{judge.label} agrees with {len(verdicts) - len(mistakes)} of your "
            f"{counted(len(verdicts), 'choice')}."
            + (" The costliest, as estimated:" if mistakes else "")
        )
        mistakes.sort(key=lambda each: -each.cost.value)
        for place, (choice, played, best, cost, kind, _) in enumerate(mistakes[:_COSTLIEST], 1):
            where = f"Round {choice.round}, step {choice.step}"
            screen.say(f"{place:3}  {where}: {cost.value:.1f} points. You {kind}.", hang=5)
            details = {
                "Hand": hand_text(self._hands[choice.round, choice.step]),
                "Played": move_text(played, self._names),
                "Better": move_text(best, self._names),
            }
            for name, text in details.items():
                screen.say(f"{name:7} {text}", indent=5, hang=8)

    def say_where_it_is(self) -> None:
        folder, screen = self._recorder.folder, self._screen
        if self._recorder.has_stored:
            screen.say()
            if self._session.state.over:
                screen.say(f"The game is stored, with seed {self._session.config.seed}.")
            else:
                screen.say("The game is stored. To go on with it:")
                screen.command(command_line(["mtsim", "resume", folder]))
            screen.say("To see it again:")
            screen.command(command_line(["mtsim", "review", folder, 0, "--seat", YOU]))
            screen.command(command_line(["mtsim", "replay", folder, 0]))
