"""Filling in what a position leaves out, and refusing one that cannot happen.

Each step changes the position in place, and yields a sentence for each thing that it assumed.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mtsim._util.messages import counted, in_words
from mtsim.engine.legal import TILES_TO_TWIST
from mtsim.engine.state import SIGHTINGS_KEPT
from mtsim.experiments.advise.position_file import Section, Train, TypedPosition
from mtsim.game.arrange import Link
from mtsim.rules.effects import Verb, read_effect
from mtsim.rules.ruleset import engine_order, tile_set, words_in
from mtsim.rules.tiles import MEXICAN, NONE, Word, fits, is_double, is_word, tile, tile_name
from mtsim.rules.words import WordRule

_POINTS_A_ROUND = 35


def complete(position: TypedPosition) -> list[str]:
    steps = (_mexican_train, _engine, _open_double, _lengths, _tokens, _turn, _totals)
    return [sentence for step in steps for sentence in step(position)]


def trains_with_doubles(position: TypedPosition) -> list[int]:
    return [index for index, train in position.trains.items() if train.open_double]


def _words_that(position: TypedPosition, verb: Verb) -> list[WordRule]:
    """The words in the set that have such an effect."""
    words = (position.rules.words[name] for name in words_in(position.rules))
    return [word for word in words if any(effect.verb == verb for effect in word.effects)]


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
    free = [pip for pip in sorted(engine_order(position.rules)) if tile(pip, pip) not in taken]
    if not free:
        raise position.section.error("hand", "no double is left to be the engine.")
    position.engine = free[-1]
    matters = len(_started(position)) < len(position.trains)
    yield f"The engine is {free[-1]}-{free[-1]}" + (
        ", so that is what starts an empty train. If not, give engine." if matters else "."
    )


def _could_be_closed(position: TypedPosition, pip: int) -> bool:
    held = any(fits(each, pip) for each in position.hand)
    return not position.rules.others_cover or (
        position.rules.dead_double == "released" and not held
    )


def _open_double(position: TypedPosition) -> Iterator[str]:
    for train in position.trains.values():
        is_double = train.last is not None and train.last.near == train.last.far
        if train.open_double and (train.end == NONE or (train.last and not is_double)):
            raise train.section.error("open_double", f"{train.title} does not end in a double.")
        if is_double and train.open_double is None and not position.rules.others_cover:
            train.open_double = position.turn == "covering"
        elif is_double and train.open_double is None:
            train.open_double = True
            yield f"The double on {train.title} is open, so it must be covered."
        elif is_double and not train.open_double and not _could_be_closed(position, train.end):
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
    if len(opened) > 1 and position.rules.after_double == "anywhere":
        yield f"The open doubles are, oldest first, on {in_words(each.title for each in opened)}."
    elif len(opened) > 1:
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
    if _words_that(position, Verb.TWIST):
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
    if me.owes:
        raise me.section.error("owes", "draw what you owe first, and add it to your hand.")
    if _words_that(position, Verb.OWE) and all(train.owes is None for train in position.seats):
        yield "Nobody owes a tile."
    if unmarked := [train.title for train in position.seats if train.marker is None]:
        yield f"There is no marker on {in_words(unmarked, 'or')}."
    if _words_that(position, Verb.SKIP) and all(train.skips is None for train in position.seats):
        yield "No Skip lies on a train."
    if (
        position.direction is None
        and _words_that(position, Verb.REVERSE)
        and len(position.seats) > 2
    ):
        yield f"Play goes clockwise, from you to {position.trains[1].owner}."


def _turn(position: TypedPosition) -> Iterator[str]:
    opened, me = [*trains_with_doubles(position), NONE][0], position.trains[0]
    first_turn = position.rules.first_turn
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
    if position.round is None and position.rules.target_score:
        highest = max(train.total or 0 for train in position.seats)
        position.round = min(1 + highest // _POINTS_A_ROUND, position.rules.rounds)
        yield f"This is round {position.round}. If not, give round."
    elif position.round is None:
        position.round = (position.rules.rounds + 1) // 2
        yield f"This is round {position.round} of {position.rules.rounds}. If not, give round."


def _check_holds(position: TypedPosition) -> None:
    if sum(len(train.holds) for train in position.seats) > SIGHTINGS_KEPT:
        most = max(position.seats, key=lambda train: len(train.holds))
        raise most.section.error("holds", f"at most {SIGHTINGS_KEPT} tiles can be named in holds.")
    for train in position.seats:
        if len(train.holds) > train.hand_size:
            raise train.section.error(
                "holds", f"that is more tiles than {train.owner}'s hand_size."
            )
        for pip in train.lacks or ():
            if any(fits(each, pip) for each in train.holds):
                raise train.section.error("holds", f"{train.owner} is also said to lack {pip}.")


class Supply(NamedTuple):
    #: Played tiles other than the engine and the trains' last tiles.
    loose: list[int]
    #: How many tiles are neither named nor in an opponent's hand: the boneyard, or played.
    spare: int
    #: How many of those the trains need.
    needed: int


class _Mention(NamedTuple):
    tile: int
    where: str
    section: Section
    key: str


def count_tiles(position: TypedPosition) -> Supply:
    """Count where the set's tiles are, in a position that is complete."""
    box: Counter[int] = Counter(tile_set(position.rules))
    table = list(_on_the_table(position))
    # `played` may list the engine and the last tiles again, or leave them out.
    extra = Counter(position.played or ()) - Counter(each.tile for each in table)
    mentions = [
        *(_Mention(each, "in your hand", position.section, "hand") for each in position.hand),
        *table,
        *(_Mention(each, "in played", position.section, "played") for each in extra.elements()),
    ]
    _check_holds(position)
    held = [
        _Mention(each, f"held by {train.owner}", train.section, "holds")
        for train in position.seats
        for each in train.holds
    ]
    _check_copies([*mentions, *held], box)
    loose = sorted([*extra.elements(), *(each.tile for each in table if _is_token(each.tile))])
    unseen = box - Counter(each.tile for each in mentions)
    spare = unseen.total() - sum(train.hand_size for train in position.seats[1:])
    supply = Supply(loose, spare, _needed(position, loose, unseen))
    _check_total(position, supply, unseen.total())
    return supply


def _is_token(code: int) -> bool:
    """Whether it is played without lying on a train."""
    return is_word(code) and code != Word.WILD


def _only_word_that(position: TypedPosition, text: str) -> int:
    """The word that must have been played for this to be so; or 0, if that is not certain."""
    effect, words = read_effect(text), position.rules.words.values()
    able = [word for word in words if any(each.verb == effect.verb for each in word.effects)]
    return able[0].tile if len(able) == 1 and able[0].effects == (effect,) else 0


def _on_the_table(position: TypedPosition) -> Iterator[_Mention]:
    assert position.engine is not None
    yield _Mention(
        tile(position.engine, position.engine), "as the engine", position.section, "engine"
    )
    reverse, skip = (
        _only_word_that(position, each) for each in ("play reverses", "target skips 1")
    )
    if position.direction == -1 and reverse:
        yield _Mention(reverse, "to turn play round", position.section, "direction")
    for train in position.trains.values():
        if train.last:
            key = "last" if "last" in train.section.entries else "open_double"
            yield _Mention(train.last.tile, f"at the end of {train.title}", train.section, key)
        for _ in range(train.skips or 0 if skip else 0):
            yield _Mention(skip, f"on {train.title}", train.section, "skips")


def _check_copies(mentions: list[_Mention], box: Counter[int]) -> None:
    for code, count in Counter(each.tile for each in mentions).items():
        if count > box[code]:
            same = [each for each in mentions if each.tile == code]
            places = in_words(dict.fromkeys(each.where for each in same))
            raise same[box[code]].section.error(
                same[box[code]].key,
                f"{tile_name(code)} is used {counted(count, 'time')} ({places}), "
                f"but the set has {box[code] or 'none'}.",
            )


def _needed(position: TypedPosition, loose: list[int], unseen: Counter[int]) -> int:
    """The fewest unnamed tiles that could give the trains their ends and their lengths."""
    trains = [train for train in position.trains.values() if train.end != NONE]
    wilds, unlisted = loose.count(Word.WILD) + unseen[Word.WILD], -loose.count(Word.WILD)
    for end, count in Counter(train.end for train in trains if not train.last).items():
        listed, hidden = (
            sum(fits(each, end) and not is_double(each) for each in tiles)
            for tiles in (loose, unseen)
        )
        unlisted += max(0, count - listed)
        wilds -= max(0, count - listed - hidden)
        if wilds < 0:
            train = next(each for each in trains if each.end == end and not each.last)
            raise train.section.error(
                "end", f"no tile is left that could end {train.title} in {end}."
            )
    # A length that was only assumed must not get a position refused.
    laid = sum(each.length or 0 if "length" in each.section.entries else 1 for each in trains)
    named = sum(not _is_token(each) for each in loose) + sum(bool(each.last) for each in trains)
    return max(0, unlisted, laid - named)


def _check_total(position: TypedPosition, supply: Supply, unseen: int) -> None:
    over = supply.needed + (position.boneyard or 0) - supply.spare
    if over > 0:
        wants = [f"the opponents hold {unseen - supply.spare}"]
        if supply.needed:
            wants.append(f"the trains need {supply.needed} more")
        if position.boneyard:
            wants.append(f"the boneyard has {position.boneyard}")
        raise position.section.error(
            "boneyard",
            f"that is {counted(over, 'tile')} too many. The set has {unseen} besides those "
            f"named, but {in_words(wants)}.",
        )
