"""Filling in what a position leaves out, and refusing one that cannot happen.

Each step changes the position in place, and yields a sentence for each thing that it assumed.
"""

from collections.abc import Iterator

from mtsim.base.messages import in_words
from mtsim.engine.legal import TILES_TO_TWIST
from mtsim.game.arrange import Link
from mtsim.game.positions.typed import Section, Train, TypedPosition
from mtsim.rules.tiles import MEXICAN, NONE, Word, fits, tile


def complete(position: TypedPosition) -> list[str]:
    steps = (_mexican_train, _engine, _open_double, _lengths, _tokens, _turn, _totals)
    return [sentence for step in steps for sentence in step(position)]


def open_train(position: TypedPosition) -> int:
    return next((index for index, train in position.trains.items() if train.open_double), NONE)


def _started(position: TypedPosition) -> list[Train]:
    return [train for train in position.trains.values() if train.end != NONE]


def _placed(position: TypedPosition) -> list[int]:
    """The tiles that are known to be in the hand or at a train's end."""
    return [*position.hand, *(train.last.tile for train in position.trains.values() if train.last)]


def _mexican_train(position: TypedPosition) -> Iterator[str]:
    if not position.names_rules:
        yield "The rules are deluxe."
    mexican = position.trains.get(MEXICAN)
    if mexican is None:
        section, title = Section(position.section.place), "the Mexican train"
        position.trains[MEXICAN] = Train(section, "", title, NONE)
        if position.rules.mexican_opens != "never":
            yield "The Mexican train is not started."
    elif position.rules.mexican_opens == "never":
        raise mexican.section.error(
            "end", 'with mexican_opens = "never" there is no Mexican train. Remove [mexican].'
        )
    elif mexican.end != NONE and position.rules.mexican_opens == "after_all":
        for train in position.seats:
            if train.end == NONE:
                raise mexican.section.error(
                    "end",
                    f"the Mexican train cannot be started while {train.title} is empty. "
                    'If your table allows it, put mexican_opens = "at_once" under [set].',
                )


def _engine(position: TypedPosition) -> Iterator[str]:
    if position.engine is not None:
        return
    taken = _placed(position)
    taken += [tile(each.end, each.end) for each in _started(position) if each.open_double]
    free = [pip for pip in range(position.rules.max_pip + 1) if tile(pip, pip) not in taken]
    if not free:
        raise position.section.error("hand", "no double is left to be the engine.")
    position.engine = free[-1]
    matters = len(_started(position)) < len(position.trains)
    yield f"The engine is {free[-1]}-{free[-1]}" + (
        ", so that is what starts an empty train. If not, give engine." if matters else "."
    )


def _could_be_released(position: TypedPosition, pip: int) -> bool:
    held = any(fits(each, pip) for each in position.hand)
    return position.rules.dead_double == "released" and not held


def _open_double(position: TypedPosition) -> Iterator[str]:
    for train in position.trains.values():
        is_double = train.last is not None and train.last.near == train.last.far
        if train.open_double and (train.end == NONE or (train.last and not is_double)):
            raise train.section.error("open_double", f"{train.title} does not end in a double.")
        if is_double and train.open_double is None:
            train.open_double = True
            yield f"The double on {train.title} is open, so it must be covered."
        elif is_double and not train.open_double and not _could_be_released(position, train.end):
            raise train.section.error(
                "open_double", f"{train.title} ends in a double, so that double is still open."
            )
        if train.open_double and not train.last:
            double = tile(train.end, train.end)
            is_free = double not in _placed(position) and train.end != position.engine
            train.last = Link(double if is_free else Word.WILD, train.end, train.end)
            if not is_free:
                yield f"The open double is a Wild, as {double} is elsewhere."
    opened = [train for train in position.trains.values() if train.open_double]
    if len(opened) > 1:
        raise opened[1].section.error(
            "open_double" if "open_double" in opened[1].section.entries else "last",
            f"only one double can be open, but {in_words(each.title for each in opened)} have one.",
        )
    if not opened and any(each.open_double is None for each in _started(position) if not each.last):
        yield "No double is open."


def _lengths(position: TypedPosition) -> Iterator[str]:
    guessed: dict[int, list[str]] = {1: [], TILES_TO_TWIST: []}
    for index, train in position.trains.items():
        if train.length is not None and (train.length == 0) != (train.end == NONE):
            state = "is empty" if train.end == NONE else f"ends in {train.end}"
            raise train.section.error(
                "length", f"{train.title} {state}, so its length cannot be {train.length}."
            )
        if train.length is None and train.end != NONE:
            is_first = train.last is not None and train.last.near == position.engine
            train.length = 1 if is_first else TILES_TO_TWIST
            if index != MEXICAN:
                guessed[train.length].append(train.title)
    if position.rules.count.twist:
        for length, titles in guessed.items():
            tiles = "is just one tile" if length == 1 else "are at least two tiles"
            if titles:
                yield f"For a Twist, there {tiles} on {in_words(titles)}."
    unknown = [train.title for train in _started(position) if not train.last]
    if unknown:
        yield f"The last tile on {in_words(unknown)} is any that fits, guessed afresh each time."


def _tokens(position: TypedPosition) -> Iterator[str]:
    me = position.trains[0]
    if me.skips:
        raise me.section.error("skips", "with a Skip on your train you lose this turn.")
    if unmarked := [train.title for train in position.seats if train.marker is None]:
        yield f"There is no marker on {in_words(unmarked, 'or')}."
    if position.rules.count.skip and all(train.skips is None for train in position.seats):
        yield "No Skip lies on a train."
    if position.direction is None and position.rules.count.reverse and len(position.seats) > 2:
        yield f"Play goes clockwise, from you to {position.trains[1].owner}."


def _turn(position: TypedPosition) -> Iterator[str]:
    opened, me, first_turn = open_train(position), position.trains[0], position.rules.first_turn
    if position.turn is None:
        yield "Your turn has just begun."
    elif position.turn == "covering" and opened == NONE:
        raise position.section.error(
            "turn",
            "you are covering a double, but none is open. Give its train open_double = true.",
        )
    elif position.turn == "opening":
        after_engine = first_turn == "free" and not _started(position)
        in_chain = first_turn == "chain" and me.end != NONE and opened in (0, NONE)
        if not (after_engine or in_chain):
            raise position.section.error(
                "turn",
                '"opening" is for just after you lay the engine, with every train empty, or, under '
                'first_turn = "chain", for adding to the train that you have just started.',
            )


def _totals(position: TypedPosition) -> Iterator[str]:
    me, *opponents = position.seats
    if all(train.total is None for train in position.seats):
        return
    if missing := [train for train in opponents if train.total is None]:
        raise missing[0].section.error(
            "total", "total is missing. Give it for every opponent, or for nobody."
        )
    if me.total is None:
        me.total = sum(train.total or 0 for train in opponents) // len(opponents)
        yield f"Your total is {me.total}, the mean of the others'. If not, give total under [me]."
    if position.round is None:
        position.round = (position.rules.rounds + 1) // 2
        yield f"This is round {position.round} of {position.rules.rounds}. If not, give round."
