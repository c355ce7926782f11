"""Accounting for every tile of the set in a typed position."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mtsim.base.messages import counted, in_words
from mtsim.game.positions.typed import Section, TypedPosition
from mtsim.rules.ruleset import tile_set
from mtsim.rules.tiles import NONE, Word, fits, is_double, is_word, tile, tile_name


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
    """`position` is complete."""
    box: Counter[int] = Counter(tile_set(position.rules))
    table = list(_on_the_table(position))
    # `played` may list the engine and the last tiles again, or leave them out.
    extra = Counter(position.played or ()) - Counter(each.tile for each in table)
    mentions = [
        *(_Mention(each, "in your hand", position.section, "hand") for each in position.hand),
        *table,
        *(_Mention(each, "in played", position.section, "played") for each in extra.elements()),
    ]
    _check_copies(mentions, box)
    loose = sorted([*extra.elements(), *(each.tile for each in table if _is_token(each.tile))])
    unseen = box - Counter(each.tile for each in mentions)
    spare = unseen.total() - sum(train.hand_size for train in position.seats[1:])
    supply = Supply(loose, spare, _needed(position, loose, unseen))
    _check_total(position, supply, unseen.total())
    return supply


def _is_token(code: int) -> bool:
    """Whether it is played without lying on a train."""
    return is_word(code) and code != Word.WILD


def _on_the_table(position: TypedPosition) -> Iterator[_Mention]:
    assert position.engine is not None
    yield _Mention(
        tile(position.engine, position.engine), "as the engine", position.section, "engine"
    )
    if position.direction == -1:
        yield _Mention(Word.REVERSE, "to turn play round", position.section, "direction")
    for train in position.trains.values():
        if train.last:
            key = "last" if "last" in train.section.entries else "open_double"
            yield _Mention(train.last.tile, f"at the end of {train.title}", train.section, key)
        for _ in range(train.skips or 0):
            yield _Mention(Word.SKIP, f"on {train.title}", train.section, "skips")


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
