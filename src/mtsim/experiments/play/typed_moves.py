"""A move as a person types it: a tile or a word, and then as many details as they care to give."""

import re
from collections.abc import Sequence

from mtsim.base.errors import IllegalMove, InputError, suggest
from mtsim.experiments.play.narration import Narrator
from mtsim.experiments.play.sitting import YOU, Sitting
from mtsim.game.refusals import why_illegal
from mtsim.rules.tiles import MEXICAN, NONE, WORD_NAMES, Kind, Word, fits, parse_ends, parse_tile
from mtsim.strategy.move import Move

COMMANDS = ("hint", "trains", "help", "back", "quit")
_TOKEN = re.compile(r"\d+\s*[-|/:x×–—−]\s*\d+|\w+")
_TWO_NUMBERS = re.compile(r"^\W*(\d+)[ ,]+(\d+)\b(?!\s*[-|/:x×–—−])")
_TRAINS = dict.fromkeys(("my", "me", "mine", "own", "myself", "you", "your", "yourself"), YOU)
_TRAINS |= dict.fromkeys(("mexican", "mex", "m"), MEXICAN)
_SIDES = {"left": 1, "down": 1, "right": -1, "up": -1}
#: After one of these, a Wild's number is a seat and not the number to leave open.
_BEFORE_A_SEAT = ("on", "onto", "seat", "opponent", "player", "train")
_FILLERS = {*_BEFORE_A_SEAT, "the", "s", "to", "at", "as", "with", "of", "a", "and", "list"}
_FILLERS |= {"give", "giving", "leave", "leaving"}
_TERMS = {*_TRAINS, *_SIDES, *_FILLERS, *WORD_NAMES}
_DETAILS = ("tile", "train", "near", "far", "target", "direction", "gave")
_EXAMPLE = "Type a number from the list, a tile such as 12-5, or help."


def moves_meant(
    text: str, among: Sequence[Move], sitting: Sitting, names: Narrator, begun: str = ""
) -> list[Move]:
    """At least one, or else an InputError that says why. `begun` is a word already chosen."""
    text = _TWO_NUMBERS.sub(r"\1-\2", text.removeprefix("play "))
    wanted = _read(f"{begun} {text}", sitting, names)
    turned = wanted._replace(near=wanted.far, far=wanted.near) if wanted.near != NONE else wanted
    for reading in (wanted, turned):
        if found := [move for move in among if _has_details(move, reading)]:
            return found
    if any(_has_details(move, wanted) for move in sitting.moves):
        raise IllegalMove("That is not in this list. Type back to start again.")
    raise IllegalMove(f"Not allowed: {names.addressed(_why_not(wanted, sitting))}.")


def _has_details(move: Move, wanted: Move) -> bool:
    details = (getattr(wanted, name) in (NONE, getattr(move, name)) for name in _DETAILS)
    return move.kind == wanted.kind and all(details)


def _read(text: str, sitting: Sitting, names: Narrator) -> Move:
    first = _TOKEN.search(text)
    if not first:
        raise InputError(_EXAMPLE)
    head, view = first[0], sitting.view
    if head in ("pass", "p") or (head == "draw" and _means_the_boneyard(text, sitting)):
        return Move(Kind.PASS)
    if not parse_ends(head) and head not in WORD_NAMES:
        nearest = suggest(head, [*WORD_NAMES, "pass", *COMMANDS])
        raise InputError(f"'{head}' is not a move. {nearest if '?' in nearest else _EXAMPLE}")
    tile = parse_tile(head, view.rules.max_pip)
    wanted = Move(Kind[head.upper()] if head in WORD_NAMES else Kind.PLACE, tile)
    tokens = _TOKEN.findall(_with_seats(text[first.end() :], names))
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token not in _FILLERS:
            wanted = _with_detail(wanted, token, before in _BEFORE_A_SEAT, view.players)
    return wanted


def _means_the_boneyard(text: str, sitting: Sitting) -> bool:
    return "tile" in text or not any(move.tile == Word.DRAW for move in sitting.moves)


def _with_seats(text: str, names: Narrator) -> str:
    """With `seat 2` for that player's name, or for a label that can mean nothing else."""
    labels = [label.lower() for label in names.labels]
    seats = {names.name(seat).lower(): f"seat {seat}" for seat in range(1, len(labels))}
    for seat, label in enumerate(labels):
        if label not in _TERMS and not label.isdecimal():
            seats[label] = f"seat {seat}" if labels.count(label) == 1 else "seat"
    known = "|".join(map(re.escape, sorted(seats, key=len, reverse=True)))
    return re.sub(rf"(?<![\w-])({known})(?![\w-])", lambda name: f" {seats[name[1]]} ", text)


def _with_detail(wanted: Move, token: str, is_seat: bool, players: int) -> Move:
    ends, is_wild = parse_ends(token), wanted.kind == Kind.WILD
    if wanted.kind == Kind.TRADE and (ends or token in WORD_NAMES):
        return wanted._replace(gave=parse_tile(token))
    if is_wild and ends:
        return wanted._replace(near=ends[0], far=ends[1])
    if is_wild and token.isdecimal() and not is_seat:
        return wanted._replace(far=int(token))
    if wanted.kind == Kind.DERAIL and token in _SIDES:
        return wanted._replace(direction=_SIDES[token])
    if token.isdecimal() and int(token) >= players:
        raise InputError(f"There is no seat {token}. Your opponents are 1 to {players - 1}.")
    if not token.isdecimal() and token not in _TRAINS:
        raise InputError(f"'{token}' does not belong in that move. Type help for examples.")
    seat = int(token) if token.isdecimal() else _TRAINS[token]
    is_laid = is_wild or wanted.kind == Kind.PLACE
    return wanted._replace(train=seat) if is_laid else wanted._replace(target=seat)


def _why_not(wanted: Move, sitting: Sitting) -> str:
    """The engine's reason needs a train or a target, so the likeliest stands in for none."""
    view = sitting.view
    if wanted.kind not in (Kind.PLACE, Kind.WILD):
        aimed = wanted._replace(target=1) if wanted.target == NONE else wanted
        return why_illegal(aimed, sitting.state, view)
    if wanted.train == NONE and wanted.tile in view.hand and view.open_double == NONE:
        trains = (*sitting.open_trains, *range(view.players), MEXICAN)
        fitting = [t for t in trains if wanted.kind == Kind.WILD or fits(wanted.tile, view.ends[t])]
        if not fitting:
            return f"no train needs either end of {wanted.tile}"
        wanted = wanted._replace(train=fitting[0])
    return why_illegal(wanted, sitting.state, view)
