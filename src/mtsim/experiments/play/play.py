"""`mtsim.play`."""

from mtsim.base.errors import RunError
from mtsim.base.messages import command_line, counted, in_words
from mtsim.experiments.play.keeping import Keeper, keeping
from mtsim.experiments.play.menus import Dialogue, Quit
from mtsim.experiments.play.narration import Narrator
from mtsim.experiments.play.screen import Screen
from mtsim.experiments.play.sitting import YOU, Sitting, seat_person
from mtsim.experiments.play.table_text import hand_line, heading, score_lines, table_lines
from mtsim.experiments.review.review import review
from mtsim.replay import wording
from mtsim.replay.scenes import ToldRound
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.tiles import Kind
from mtsim.runs import PathLike, Run
from mtsim.tournament.match.setup import Strategies

_COSTLIEST = 3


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

    Returns the stored game, or None if you leave before your first move.
    """
    setup = seat_person(strategies, players, seed, rules, set)
    with keeping(setup, out) as keeper:
        setup.prepare()
        evening = _Evening(Sitting(setup), keeper)
        try:
            evening.play_game()
        except (Quit, KeyboardInterrupt, RunError) as stop:
            evening.break_off()
            if not isinstance(stop, Quit):
                evening.say_where_it_is()
                raise
    if not keeper.has_stored:
        return None
    run = Run(keeper.folder)
    try:
        evening.tell_costliest(run)
    finally:
        evening.say_where_it_is()
    return run


class _Evening:
    """All that is said in the course of a game."""

    def __init__(self, sitting: Sitting, keeper: Keeper) -> None:
        self._sitting, self._keeper, self._screen = sitting, keeper, Screen()
        self._narrator = Narrator.of(sitting.setup.labels)
        self._dialogue = Dialogue(sitting, self._screen, self._narrator)
        #: How many of this round's scenes have been told.
        self._told = 0
        #: The person's hand at each round and step where they moved.
        self._hands: dict[tuple[int, int], tuple[int, ...]] = {}

    def play_game(self) -> None:
        others = in_words(map(self._narrator.name, range(1, self._sitting.setup.players)))
        self._screen.say(f"You play against {others}. The lowest total wins.")
        self._screen.say("Type a move's number, or a tile such as 12-5. Also: hint, help, quit.")
        self._play_round()
        while not self._sitting.state.over:
            self._dialogue.pause(f"Press Enter for round {self._keeper.rounds + 1}")
            self._play_round()
        self._screen.say()
        self._screen.say(self._standing("win", "wins", "share the win"), "bold")

    def _play_round(self) -> None:
        sitting, before = self._sitting, self._keeper.totals
        sitting.deal()
        self._told = 0
        while not sitting.is_round_over:
            if sitting.state.seat == YOU:
                self._take_turn()
            else:
                sitting.let_opponent_move()
        self._keeper.keep(sitting)
        self._tell_news()
        ended = ToldRound(0, 0, [], [], tuple(self._keeper.totals), sitting.state.winner)
        ending = wording.ending(self._narrator, ended)
        self._screen.say("You go out." if ended.went_out == YOU else ending, "bold")
        self._screen.show(score_lines(sitting, self._narrator, before))
        sitting.call_hooks("on_round_end")

    def _take_turn(self) -> None:
        sitting, screen = self._sitting, self._screen
        first, *others = sitting.moves
        if not others and not (screen.is_live and self._is_worth_seeing(first.kind)):
            sitting.play(first)
            return
        self._tell_news()
        screen.show([*table_lines(sitting, self._narrator), ""])
        screen.say(hand_line(sitting.view), hang=2)
        move = self._dialogue.ask()
        self._hands[sitting.state.round, sitting.state.event_count] = sitting.view.hand
        sitting.play(move)

    def _is_worth_seeing(self, only_move: Kind) -> bool:
        """All but a pass that ends a turn which the person has already begun."""
        events = self._sitting.scenes[-1].events
        has_begun = bool(events) and events[-1].turn == self._sitting.state.turn
        return only_move != Kind.PASS or not has_begun

    def _tell_news(self) -> None:
        scenes, screen = self._sitting.scenes, self._screen
        screen.say()
        screen.say(heading(self._sitting.view), "dim")
        for sentence in self._narrator.news(scenes[self._told :]):
            screen.say(sentence, hang=2)
        screen.say()
        self._told = len(scenes)

    def _standing(self, you_do: str, one_does: str, several_do: str) -> str:
        totals = self._keeper.totals
        best = [seat for seat, total in enumerate(totals) if total == min(totals)]
        names = ["You" if seat == YOU else self._narrator.name(seat) for seat in best]
        verb = several_do if len(best) > 1 else you_do if best == [YOU] else one_does
        yours = "" if YOU in best else f" You have {totals[YOU]:,}."
        return f"{in_words(names)} {verb} with {counted(min(totals), 'point')}.{yours}"

    def break_off(self) -> None:
        keeper, sitting = self._keeper, self._sitting
        self._screen.say()
        if not (self._hands or keeper.has_stored):
            self._screen.say("You made no move, so nothing is stored.")
            return
        if keeper.rounds < sitting.state.round:
            keeper.keep(sitting)
        if sitting.state.over:
            return
        when = f"{'after' if sitting.is_round_over else 'in'} round {sitting.state.round}"
        standing = self._standing("lead", "leads", "share the lead") if keeper.rounds else ""
        self._screen.say(f"Stopped {when}: the game is unfinished. {standing}", "bold")

    def tell_costliest(self, run: Run) -> None:
        screen, said = self._screen, self._narrator.addressed
        choices = review(run, 0, seat=YOU)
        slips = choices[choices["cost"] > 0]
        screen.say()
        if not len(choices):
            screen.say("You had no choice to make.")
            return
        screen.say(
            f"{choices.attrs['judge']} agrees with {len(choices) - len(slips)} of your "
            f"{counted(len(choices), 'choice')}."
            + (" The costliest, as estimated:" if len(slips) else "")
        )
        for place, slip in enumerate(slips.nlargest(_COSTLIEST, "cost").to_dict("records"), 1):
            fault = f"You {said(slip['kind'])}"
            where = f"Round {slip['round']}, step {slip['step']}"
            screen.say(f"{place:3}  {where}: {slip['cost']:.1f} points. {fault}.", hang=5)
            hand = wording.hand_text(self._hands[slip["round"], slip["step"]])
            details = {"Hand": hand, "Played": said(slip["played"]), "Better": said(slip["best"])}
            for name, text in details.items():
                screen.say(f"{name:7} {text}", indent=5, hang=8)

    def say_where_it_is(self) -> None:
        folder, screen = self._keeper.folder, self._screen
        if self._keeper.has_stored:
            screen.say()
            screen.say(
                f"The game is stored, with seed {self._sitting.setup.seed}. To see it again:"
            )
            screen.command(command_line(["mtsim", "review", folder, 0, "--seat", YOU]))
            screen.command(command_line(["mtsim", "replay", folder, 0]))
