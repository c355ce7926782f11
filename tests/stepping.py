"""Small steps through a Game, for tests of the rules."""

import random

from mtsim import Game

TWO_TRAINS = {0: "12-9", 1: "12-7"}
THREE_TRAINS = {0: "12-9", 1: "12-7", 2: "12-5"}


def legal(game):
    return {str(move) for move in game.moves}


def play(game, *moves):
    for move in moves:
        game.play(move)
    return game


def actions(history):
    return [(action.seat, action.action) for action in history]


def first_game(wanted, players=4, **options):
    """The game of the lowest seed whose opening is `wanted`."""
    return next(filter(wanted, (Game(players, seed, **options) for seed in range(2000))))


def finish_round(game):
    luck, ended = random.Random(0), len(game.rounds)
    while len(game.rounds) == ended:
        game.play(luck.choice(game.moves))
    return game


def finish(game):
    while not game.over:
        finish_round(game)
    return game


def hunters(history):
    return [action.seat for action in history if action.action == "hunt"]
