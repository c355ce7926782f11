"""One game with a person in seat 0, stepped a move at a time and logged as in any run."""

import contextlib
import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator

from mtsim._util.errors import InputError, StrategyError
from mtsim._util.limits import read_seed
from mtsim.bots.expert import Expert
from mtsim.engine.legal import usable_trains
from mtsim.engine.loop import DEAL, ROUND_ENDED
from mtsim.experiments.replay.scenes import Scene, scene_after
from mtsim.game.config import USUAL_PLAYERS, MatchConfig, Strategies, repeated
from mtsim.game.match import Match, StrategyFailed
from mtsim.plugins.entrants import Entrant, checked_label, resolve, resolve_all
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.rules.tiles import MAX_PLAYERS, MEXICAN, Kind
from mtsim.store.layout import PERSON
from mtsim.strategy.move import Move, code_of
from mtsim.strategy.view import View

#: With the person here, seats have the same numbers in a move, on the screen and in the log.
YOU = 0


def seat_person(
    strategies: Strategies,
    players: object,
    seed: object,
    rules: RulesLike,
    switches: Switches,
    name: str = PERSON,
) -> MatchConfig:
    """The person, and then the strategies from their left."""
    ruleset, others = load_rules(rules, switches), resolve_all(strategies)
    usual = min(len(others) + 1, MAX_PLAYERS)
    usual = max(usual + usual % 2, USUAL_PLAYERS) if ruleset.partners else usual
    seats = read_players(ruleset, usual if players is None else players)
    if len(others) >= seats:
        raise InputError(
            f"You take one of the {seats} seats, so name at most {seats - 1} strategies, "
            f"not {len(others)}."
        )
    person = person_called(name)
    if person.label in (each.label for each in others):
        raise InputError(
            f"The label '{person.label}' is yours. Give the strategy another: LABEL=STRATEGY."
        )
    return MatchConfig((person, *repeated(others, seats - 1)), ruleset, seats, read_seed(seed))


def person_called(name: str) -> Entrant:
    """A Match needs an entrant in every seat. This one is never asked."""
    label = checked_label(str(name).strip(), True)
    return dataclasses.replace(resolve("builtin:random").uncompiled(), label=label)


class InteractiveGame:
    """A person's game. Only `scenes` and `view` are shown, and they hold no hidden tile."""

    def __init__(self, config: MatchConfig, earlier: Iterable[int] = ()) -> None:
        #: The codes of moves that were made before and are still to be made again.
        self.earlier = deque(earlier)
        self._made: list[int] = []
        #: How many moves came before each of the person's real choices.
        self._choices: list[int] = []
        self.config, self.match = config, Match([config], tables=("games", "rounds", "turns"))
        self.state = self.match.state
        #: This round's, as the person saw them.
        self.scenes: list[Scene] = []
        with self._blaming():
            self.match.begin(0, seating=range(config.players))
        self.state.stop_at_every_move()  # so that each can be told

    @property
    def view(self) -> View:
        return self.state.view(YOU)

    @property
    def open_trains(self) -> list[int]:
        usable = usable_trains(self.state)
        return [train for train in (*range(self.config.players), MEXICAN) if usable >> train & 1]

    @property
    def outcome_of_a_pass(self) -> str:
        """The log's name for what passing would do: `draw`, `mark` or `pass`."""
        return self.view.after(Move(Kind.PASS)).history[self.state.event_count].action

    def deal(self) -> None:
        self.scenes = []
        with self._blaming():
            move = self.match.handle_stop(self.match.step(DEAL))
        self._step(move)

    def end_round(self) -> None:
        with self._blaming():
            self.match.handle_stop(ROUND_ENDED)

    def play(self, move: Move) -> None:
        self._advance(code_of(move))

    @property
    def has_chosen(self) -> bool:
        return bool(self._choices)

    def before_last_choice(self) -> "InteractiveGame":
        return InteractiveGame(self.config, self._made[: self._choices[-1]])

    def repeat_move(self) -> None:
        """Make the next earlier move. A strategy is still asked, so that its state is as it was."""
        if self.state.seat != YOU and self.state.move_count > 1:
            with self._blaming():
                self.match.ask()
        self._advance(self.earlier.popleft())

    def let_opponent_move(self) -> None:
        with self._blaming():
            code = self.match.ask() if self.state.move_count > 1 else self.state.moves[0]
        self._advance(code)

    def hint(self) -> tuple[Move, float]:
        """What `expert` would play, and the chance that it then gives the person of winning.

        It runs as Python, which for one choice is quick and never waits for the compiler.
        """
        expert, view = Expert(), self.view
        move = expert.choose(view, self.state.legal_moves)
        return move, float(expert.chances(view, [move])[0])

    def _advance(self, code: int) -> None:
        if self.state.seat == YOU and self.state.move_count > 1:
            self._choices.append(len(self._made))
        self._made.append(code)
        self._step(code)

    def _step(self, code: int) -> None:
        told = self.state.event_count if self.scenes else 0
        self.match.step(code)
        self.scenes.append(scene_after(self.state, told, self.scenes, YOU))

    @contextlib.contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            with self.match.playing():
                yield
        except StrategyFailed as failed:
            label, detail = self.match.blame(failed)
            raise StrategyError(
                f"Strategy '{label}' failed in round {self.state.round}.\n{detail}"
            ) from None
