"""Each word is declared, listed, played and told: none falls through to another's code."""

import dataclasses

import pytest

from mtsim import Kind, Rules, Word
from mtsim.rules.tiles import WORD_NAMES
from mtsim.rules.words import WORDS, PerWord
from mtsim.testing import position


def test_every_word_is_in_every_table_in_order():
    assert list(WORDS) == list(Word)
    assert tuple(each.name for each in dataclasses.fields(PerWord)) == WORD_NAMES
    assert {word.name for word in Word} == set(Kind.__members__) - {"PLACE", "PASS"}
    assert list(Rules().points.values()) == [rule.points for rule in WORDS.values()]


@pytest.mark.parametrize("word", Word)
def test_every_word_has_moves_and_an_effect(word):
    trains = {0: "12-9 9-8", 1: "12-7 7-6"}
    game = position([f"{word} 1-0", "2-0 3-0"], trains, set={f"count.{word}": 2})
    moves = [move for move in game.moves if move.tile == word]
    assert {move.kind for move in moves} == {Kind[word.name]}
    game.play(moves[0])
    assert game.history[0].tile == word
