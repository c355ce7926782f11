"""A move as a person types it: a tile or a word, and then as many details as they care to give.

Every word that is typed narrows the move, is mere grammar, or is refused.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from mtsim._util.errors import IllegalMove, InputError, suggest
from mtsim.engine.state import GIVING
from mtsim.experiments.play.interactive import YOU, InteractiveGame
from mtsim.game.config import MatchConfig
from mtsim.game.illegal import why_illegal
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import (
    MEXICAN,
    NONE,
    WORD_NAMES,
    Kind,
    Word,
    fits,
    is_word,
    parse_ends,
    parse_tile,
)
from mtsim.strategy.move import Move
from mtsim.strategy.wording import Names

#: For each field of a Move that was named, the values that it may have.
Details = dict[str, set[int]]

COMMANDS = ("hint", "trains", "rules", "help", "back", "undo", "quit")
_TOKEN = r"""\d+\s*[-|/:x×–—−]\s*\d+|\w+|-(?=\d)|[^-\s.,;:!#'’"()\[\]>→–—]"""
_TWO_NUMBERS = re.compile(r"^([\s(\[]*|wild (?:as )?)(\d+)[ ,]+(\d+)\b(?!\s*[-|/:x×–—−]\s*\d)")
_TRAINS = dict.fromkeys(("my", "me", "mine", "own", "myself", "you", "your", "yourself"), YOU)
_TRAINS |= dict.fromkeys(("mexican", "mex", "m"), MEXICAN)
_SIDES = {"left": 1, "down": 1, "right": -1, "up": -1}
_ANY_OPPONENT = ("seat", "opponent", "player")
_LEAVING, _GIVING = ("leave", "leaving"), ("give", "giving")
#: After one of these, a Wild's number is a seat and not the number to leave open.
_BEFORE_A_SEAT = ("on", "onto", "train", *_ANY_OPPONENT)
#: These need something after them.
_LEADING = {"on", "onto", "the", "to", "at", "as", "with", "of", "a", "and", *_LEAVING, *_GIVING}
_GRAMMAR = {*_LEADING, "train", "s", "list"}
_TERMS = {*_TRAINS, *_SIDES, *_GRAMMAR, *_ANY_OPPONENT, *WORD_NAMES}
_OF_THE_BONEYARD = {"a", "one", "tile", "from", "the", "boneyard"}
_OF_A_PASS = {*_OF_THE_BONEYARD, "and", "draw", "with", "my", "your", "marker", "up", "turn"}
_NOUNS = dict.fromkeys(("far", "first", "second"), "numbers") | {"gave": "tiles to give"}
_EXAMPLE = "Type a number from the list, a tile such as 12-5, or help."


def moves_meant(
    text: str, among: Sequence[Move], session: InteractiveGame, names: Names, begun: str = ""
) -> list[Move]:
    """The moves that a text means, or else an InputError. `begun` is a word already chosen."""
    text = _TWO_NUMBERS.sub(r"\1\2-\3", text.removeprefix("play "))
    played, details = _read(f"{begun} {text}", session, names)
    readings = [details]
    if "first" in details:  # a Wild's two numbers, as they would lie or else the other way round
        ends = details.pop("first"), details.pop("second")
        readings = [
            details | {"near": near, "far": far & details.get("far", far)}
            for near, far in (ends, ends[::-1])
        ]
        details = readings[0] | {"far": ends[1]}
    for reading in readings:
        if found := [move for move in among if _matches(move, played, reading)]:
            return found
    if any(_matches(move, played, each) for move in session.state.legal_moves for each in readings):
        raise IllegalMove("That is not in this list. Type back to start again.")
    raise IllegalMove(f"Not allowed: {_why_not(played, details, session, names)}.")


def _matches(move: Move, played: Move, details: Details) -> bool:
    is_same_tile = (move.kind, move.tile) == (played.kind, played.tile)
    return is_same_tile and all(getattr(move, name) in details[name] for name in details)


def _read(text: str, session: InteractiveGame, names: Names) -> tuple[Move, Details]:
    first = re.search(_TOKEN, text)
    if not first or not re.search(r"\w", text):
        raise InputError(_EXAMPLE)
    head, seats = first[0], _seats_by_name(names)
    known = "|".join(map(re.escape, sorted(seats, key=len, reverse=True)))
    tokens = re.findall(rf"(?<![\w-])(?:{known})(?![\w-])|{_TOKEN}", text[first.end() :])
    is_drawing = head == "draw" and _means_the_boneyard(tokens, session)
    if (head in ("pass", "p") or is_drawing) and session.state.phase != GIVING:
        for token in tokens:
            if token not in _OF_A_PASS:
                raise _does_not_belong(token)
        return Move(Kind.PASS), {}
    rules = session.config.rules
    if session.state.phase == GIVING:
        return _read_gift([head, *tokens], session, seats)
    if not _is_tile(head, rules):
        nearest = suggest(head, [*rules.words, "pass", *COMMANDS])
        raise InputError(f"'{head}' is not a move. {nearest if '?' in nearest else _EXAMPLE}")
    tile = parse_tile(head, rules.max_pip, rules.words)
    kind = Kind[head.upper()] if head in WORD_NAMES else Kind.WORD if is_word(tile) else Kind.PLACE
    played = Move(kind, tile)
    if tokens and tokens[-1] in _LEADING:
        raise InputError(f"Something is missing after '{tokens[-1]}'. Type help for examples.")
    details: Details = {}
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token == "my" and (
            after in (*_SIDES, "partner") or (_has_gift(played, rules) and _is_tile(after, rules))
        ):
            continue
        before = "" if before == "train" and "train" in details else before
        for name, values in _details_in(token, before, played, seats, session.config):
            details[name] = details.get(name, values) & values
            if not details[name]:
                noun = _NOUNS.get(name, f"{name}s")
                raise InputError(f"That names two {noun}. Name one, or type help for examples.")
    return played, details


def _read_gift(
    tokens: list[str], session: InteractiveGame, seats: dict[str, set[int]]
) -> tuple[Move, Details]:
    """The answer when a word has the person hand over a tile."""
    rules, receiver = session.config.rules, session.state.receiver
    tiles = [token for token in tokens if _is_tile(token, rules)]
    for token in tokens:
        is_receiver = token == str(receiver) or receiver in seats.get(token, ())
        if not (token in (*tiles[:1], *_GIVING, "to", "my", "the") or is_receiver) or not tiles:
            raise InputError("Name one tile to hand over, or type its number in the list.")
    return Move(Kind.GIVE, parse_tile(tiles[0], rules.max_pip, rules.words)), {}


def _means_the_boneyard(tokens: list[str], session: InteractiveGame) -> bool:
    has_word = any(move.tile == Word.DRAW for move in session.state.legal_moves)
    return _OF_THE_BONEYARD.issuperset(tokens) and (bool(tokens) or not has_word)


def _seats_by_name(names: Names) -> dict[str, set[int]]:
    """Each player's name, and each label that can mean nothing else."""
    labels = [name.rpartition(" ")[0].lower() for name in names.seats]
    seats = {names.player(seat).lower(): {seat} for seat in range(1, len(labels))}
    for label in labels:
        if label not in _TERMS and not label.isdecimal() and not parse_ends(label):
            seats[label] = {seat for seat, each in enumerate(labels) if each == label}
    return seats


def _details_in(
    token: str, before: str, played: Move, seats: dict[str, set[int]], config: MatchConfig
) -> Iterator[tuple[str, set[int]]]:
    kind, rules, players = played.kind, config.rules, config.players
    is_laid, ends = kind in (Kind.PLACE, Kind.WILD), parse_ends(token)
    whose = "train" if is_laid else "target"
    is_far = before in _LEAVING or (kind == Kind.WILD and before not in _BEFORE_A_SEAT)
    if token in seats:
        yield whose, seats[token]
    elif token in _TRAINS:
        yield whose, {_TRAINS[token]}
    elif token == "partner" and rules.partners:
        yield whose, {players // 2}
    elif token in _ANY_OPPONENT:
        yield whose, set(range(token == "opponent", players))
    elif _has_gift(played, rules) and _is_tile(token, rules):
        yield "gave", {parse_tile(token, words=rules.words)}
    elif kind == Kind.WILD and ends:
        yield from (("first", {ends[0]}), ("second", {ends[1]}))
    elif not is_laid and rules.words[played.tile].aim == "side" and token in _SIDES:
        yield "direction", {_SIDES[token]}
    elif token.isdecimal() and is_laid and is_far:
        yield "far", {int(token)}
    elif token.isdecimal() and before not in _GIVING:
        if int(token) >= players:
            raise InputError(f"There is no seat {token}. Your opponents are 1 to {players - 1}.")
        yield whose, {int(token)}
    elif not _is_grammar(token, played, rules):
        raise _does_not_belong(token)


def _is_tile(token: str, rules: Rules) -> bool:
    return bool(parse_ends(token)) or token in rules.words


def _has_gift(played: Move, rules: Rules) -> bool:
    return is_word(played.tile) and "you give" in rules.words[played.tile].effects


def _is_grammar(token: str, played: Move, rules: Rules) -> bool:
    if token in _GIVING:
        return _has_gift(played, rules)
    return played.kind in (Kind.PLACE, Kind.WILD) if token in _LEAVING else token in _GRAMMAR


def _does_not_belong(token: str) -> InputError:
    return InputError(f"'{token}' does not belong in that move. Type help for examples.")


def _why_not(played: Move, details: Details, session: InteractiveGame, names: Names) -> str:
    """Why no move fits, taking the likeliest train or target of those meant."""
    view = session.view
    fields: dict[str, Any] = {name: min(values) for name, values in details.items()}
    wanted = played._replace(**fields)
    if wanted.kind not in (Kind.PLACE, Kind.WILD):
        aimed = wanted._replace(target=1) if wanted.target == NONE else wanted
        return why_illegal(aimed, session.state, view, names)
    if len(details.get("train", ())) != 1 and wanted.tile in view.hand and view.open_double == NONE:
        trains = [*session.open_trains, *range(view.players), MEXICAN]
        meant = [train for train in trains if train in details.get("train", trains)]
        fitting = [t for t in meant if wanted.kind == Kind.WILD or fits(wanted.tile, view.ends[t])]
        if not fitting:
            return f"no {'such ' * ('train' in details)}train needs either end of {wanted.tile}"
        wanted = wanted._replace(train=fitting[0])
    return why_illegal(wanted, session.state, view, names)
