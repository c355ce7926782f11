"""Asking the person for a move: first what to play, and then each detail that is still open."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from mtsim._util.errors import InputError
from mtsim._util.messages import counted, in_words, interval
from mtsim.bots._expert.chances import range_of
from mtsim.experiments.play.interactive import InteractiveGame
from mtsim.experiments.play.screen import WIDTH, Screen, whole_trains
from mtsim.experiments.play.typed_moves import COMMANDS, moves_meant
from mtsim.game.reasons import merits_of
from mtsim.rules.ruleset import words_in
from mtsim.rules.sentences import rules_in_words, word_summary
from mtsim.rules.tiles import Kind, is_word
from mtsim.strategy.move import Move
from mtsim.strategy.wording import Names, hand_text, is_aimed_at_a_train, move_text

_QUITS, _HELPS = ("quit", "q", "exit"), ("help", "h", "?")
_ONE_COLUMN, _MOST_MERITS, _LONGEST_ENTRY = 8, 2, 200
#: Each detail, in the order in which it is asked for.
_QUESTIONS = {
    "train": "On which train?",
    "far": "Leave which number open?",
    "target": "Aimed at whom?",
    "gave": "Give which tile?",
    "direction": "Which way?",
}
_PASSES = {"draw": "Pass, and draw a tile", "mark": "Pass, with your marker up", "pass": "Pass"}
_HELP = """\
Lay a tile on a train that needs one of its numbers. A marker opens that train to everyone. When \
someone goes out, you score what you still hold, and the lowest total wins.

Type a move's number in the list, or the move. Whatever you leave out is asked.
  12-5     5|12 mexican     12-5 mine     12-5 on 2     pass
  wild 7 mine     skip 2     trade 1 12-5     derail down

  hint     what expert would play, and your chance of winning
  trains   every tile on the table
  rules    the rules of this game
  back     start this move again
  undo     take back your last choice
  quit     stop; `mtsim resume` goes on later"""


class Quit(Exception):
    """The person has left, or their input has ended."""


class Undo(Exception):
    """The person takes back their last choice."""


class Option(NamedTuple):
    text: str
    moves: list[Move]


class Dialogue:
    def __init__(self, session: InteractiveGame, screen: Screen, names: Names) -> None:
        self._session, self._screen, self._names = session, screen, names

    def pause(self, prompt: str) -> None:
        while self._screen.is_live and self._read(prompt):
            self._screen.say("The round is over. Press Enter alone, or type undo or quit.", "red")

    def ask(self) -> Move:
        moves = self._session.state.legal_moves
        left = self._pick(moves, "")
        while len(left) > 1:
            details = (name for name in _QUESTIONS if len({getattr(m, name) for m in left}) > 1)
            left = self._pick(left, next(details)) or self._pick(moves, "")
        return left[0]

    def _read(self, prompt: str) -> str:
        try:
            entry = self._screen.read(prompt)
        except EOFError:
            raise Quit from None
        if entry.strip(".!") in _QUITS:
            raise Quit
        if entry == "undo" and self._session.has_chosen:
            raise Undo
        return entry

    def _pick(self, moves: list[Move], detail: str) -> list[Move]:
        """Ask for the tile or one `detail`. Returns the moves that agree, or none to go back."""
        options = self._options(moves, detail)
        if len(options) == 1 < len(moves):
            self._screen.say(f"You can only play {options[0].text.replace('...  ', ': ')}.")
            return moves
        first = 0 if detail == "far" else 1  # a Wild's number is typed as itself
        self._screen.show(self._numbers(moves) if detail == "far" else _listed(options))
        asked = _QUESTIONS["gave"] if moves[0].kind == Kind.GIVE else "Your move"
        prompt = _QUESTIONS.get(detail, asked if len(options) > 1 else "Press Enter")
        while True:
            entry = self._read(prompt)
            if entry == "back" and detail:
                return []
            if not entry and len(options) == 1:
                return moves
            try:
                if len(entry) > _LONGEST_ENTRY:
                    raise InputError("That is too long. Type a number in the list, or a move.")
                if (number := entry.strip(".)# ")).isdecimal():
                    return _numbered(options, int(number), first)
                if not self._obey(entry, options if first else []):
                    return self._meant(entry, moves, detail)
            except InputError as error:
                self._screen.say(str(error), "red")

    def _meant(self, entry: str, moves: list[Move], detail: str) -> list[Move]:
        """The moves that an answer means. One about a detail may also be a whole new move."""
        session, names = self._session, self._names
        if not detail:
            return moves_meant(entry, moves, session, names)
        try:
            return moves_meant(entry, moves, session, names, str(moves[0].tile))
        except InputError as error:
            try:
                return moves_meant(entry, session.state.legal_moves, session, names)
            except InputError:
                raise error from None

    def _obey(self, entry: str, options: Sequence[Option]) -> bool:
        """Whether it was a command."""
        if entry == "hint":
            self._screen.say(self._hint(options), "green", hang=2)
        elif entry == "trains":
            for line in whole_trains(self._session, self._names):
                self._screen.say(line, hang=4)
        elif entry == "rules":
            for paragraphs in rules_in_words(self._session.config.rules).values():
                self._screen.show([*paragraphs, ""])
        elif entry in _HELPS:
            self._screen.show([*_HELP.splitlines(), *self._words()])
        elif entry == "back":
            self._screen.say("You have not begun a move. To take back your last, type undo.", "red")
        elif entry == "undo":
            self._screen.say("You have made no choice to take back.", "red")
        return entry in (*COMMANDS, *_HELPS)

    def _hint(self, options: Sequence[Option]) -> str:
        move, chance = self._session.hint()
        place = "".join(f" ({n})" for n, each in enumerate(options, 1) if move in each.moves)
        merits = list(merits_of(self._session.view, move, self._names))[:_MOST_MERITS]
        reason = f" It {in_words(merits)}." if merits else ""
        return (
            f"Hint: expert would play {move_text(move, self._names)}{place}.{reason} Your chance "
            f"of winning the game is then {interval(chance, *range_of(chance), '.0%')}."
        )

    def _words(self) -> Iterator[str]:
        rules = self._session.config.rules
        for number, word in enumerate(words_in(rules)):
            yield from [] if number else [""]
            yield (
                f"  {word.capitalize():8} {rules.points[word]} points: "
                f"{word_summary(rules.words[word])}"
            )

    def _options(self, moves: list[Move], detail: str) -> list[Option]:
        groups: dict[object, list[Move]] = {}
        for move in moves:
            whole = move.tile if is_word(move.tile) and move.kind != Kind.GIVE else move
            groups.setdefault(getattr(move, detail) if detail else whole, []).append(move)
        return [Option(self._label(group, detail), group) for group in groups.values()]

    def _label(self, moves: list[Move], detail: str) -> str:
        move, view, names = moves[0], self._session.view, self._names
        if detail == "train":
            return f"{names.train(move.train)}, on {move.near}"
        if detail == "target" and is_aimed_at_a_train(move.effects, move.target):
            ends = f"from {view.ends[move.target]} to {view.inner_ends[move.target]}"
            return f"{names.train(move.target)}, {ends}"
        if detail == "target":
            tiles = counted(view.hand_sizes[move.target], "tile")
            return f"{names.target(move.target)}, with {tiles}"
        if detail == "gave":
            return hand_text((move.gave,))
        if detail == "direction":
            return "down the list, or left" if move.direction == 1 else "up the list, or right"
        if move.kind == Kind.PASS:
            return _PASSES[self._session.outcome_of_a_pass]
        if len(moves) > 1:
            return f"{hand_text((move.tile,))}...  {word_summary(view.rules.words[move.tile])}"
        return move_text(move, names)

    def _numbers(self, moves: list[Move]) -> list[str]:
        view = self._session.view
        pips = [move.far for move in moves]
        return [
            "  Number   " + "".join(f"{pip:3}" for pip in pips),
            "  You hold " + "".join(f"{view.held_fitting(pip) or '.':>3}" for pip in pips),
        ]


def _numbered(options: Sequence[Option], number: int, first: int) -> list[Move]:
    last = first + len(options) - 1
    if not first <= number <= last:
        choices = f"a number from {first} to {last}" if last > first else str(first)
        raise InputError(f"There is no {number} in the list. Type {choices}.")
    return options[number - first].moves


def _listed(options: Sequence[Option]) -> Iterator[str]:
    """A long list goes down as many columns as fit."""
    cells = [f"{number:3}) {option.text}" for number, option in enumerate(options, 1)]
    width = max(map(cell_len, cells)) + 1
    columns = max(WIDTH // width, 1) if len(cells) > _ONE_COLUMN else 1
    rows = math.ceil(len(cells) / columns)
    for row in range(rows):
        yield "".join(set_cell_size(cell, width) for cell in cells[row::rows])
