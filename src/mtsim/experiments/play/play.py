"""`mtsim play`: a person against strategies, at the terminal."""

import numpy as np

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import RunError
from mtsim._util.limits import DEFAULT_JUDGE
from mtsim._util.messages import command_line, counted, in_words
from mtsim.analysis.teams import team_sums
from mtsim.experiments.play.interactive import YOU, InteractiveGame, seat_person
from mtsim.experiments.play.menus import Dialogue, Quit
from mtsim.experiments.play.narration import names_for, news
from mtsim.experiments.play.recorder import GameRecorder
from mtsim.experiments.play.screen import Screen, hand_line, heading, score_lines, table_lines
from mtsim.experiments.replay.actions import describe_ending, subject
from mtsim.experiments.review.judges import read_judge
from mtsim.experiments.review.one_game import GameReviewer
from mtsim.experiments.runs import PathLike, Run
from mtsim.game.config import Strategies
from mtsim.game.logged import logs_of, turns_of
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.tiles import Kind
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
) -> Run | None:
    """Take seat 0 against these strategies, with moves read from standard input.

    Parameters
    ----------
    {strategies, players, seed, rules, set, out}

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
    config = seat_person(strategies, players, seed, rules, set)
    with GameRecorder(config) as recorder:
        recorder.begin(out)
        config.prepare()
        loop = _GameLoop(InteractiveGame(config), recorder)
        try:
            loop.play_game()
        except (Quit, KeyboardInterrupt, RunError) as stop:
            try:
                loop.break_off()
            except RunError:  # the disk is still full, yet earlier rounds are stored
                loop.say_where_it_is()
                raise
            if not isinstance(stop, Quit):
                loop.say_where_it_is()
                raise
    if not recorder.has_stored:
        return None
    run = Run(recorder.folder)
    try:
        loop.tell_costliest(run)
    finally:
        loop.say_where_it_is()
    return run


class _GameLoop:
    """Plays the game, and says all that is said in the course of it."""

    def __init__(self, session: InteractiveGame, recorder: GameRecorder) -> None:
        self._session, self._recorder, self._screen = (
            session,
            recorder,
            Screen(session.config.rules.words),
        )
        self._names = names_for(session.config.labels)
        self._dialogue = Dialogue(session, self._screen, self._names)
        #: How many of this round's scenes have been told.
        self._told = 0
        #: The person's hand at each round and step where they moved.
        self._hands: dict[tuple[int, int], tuple[int, ...]] = {}

    def play_game(self) -> None:
        partner, seats = self._session.state.rules.partner, range(1, self._session.config.players)
        others = in_words(self._names.player(seat) for seat in seats if seat != partner)
        team = f"with {self._names.player(partner)} " if partner else ""
        self._screen.say(f"You play {team}against {others}. The lowest total wins.")
        self._screen.say("Type a move's number, or a tile such as 12-5. Also: hint, help, quit.")
        self._play_round()
        while not self._session.state.over:
            self._dialogue.pause(f"Press Enter for round {self._recorder.rounds + 1}")
            self._play_round()
        self._screen.say()
        self._screen.say(self._standing("win", "wins", "share the win"), "bold")

    def _play_round(self) -> None:
        session, before = self._session, self._recorder.totals
        session.deal()
        self._told = 0
        while not session.state.is_round_over:
            if session.state.seat == YOU:
                self._take_turn()
            else:
                session.let_opponent_move()
        self._recorder.keep(session)
        self._tell_news()
        self._screen.say(describe_ending(session.state.winner, self._names), "bold")
        self._screen.show(score_lines(session, self._names, before))
        session.end_round()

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
        totals = team_sums(np.array(self._recorder.totals), partners).tolist()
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
        if recorder.rounds < session.state.round:
            recorder.keep(session)
        if session.state.over:
            return
        when = f"{'after' if session.state.is_round_over else 'in'} round {session.state.round}"
        standing = self._standing("lead", "leads", "share the lead") if recorder.rounds else ""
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
            screen.say(
                f"The game is stored, with seed {self._session.config.seed}. To see it again:"
            )
            screen.command(command_line(["mtsim", "review", folder, 0, "--seat", YOU]))
            screen.command(command_line(["mtsim", "replay", folder, 0]))
