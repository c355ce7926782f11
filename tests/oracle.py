"""The whole game in naive Python, to check the engine against.

It was written from the rules alone. It must import nothing from mtsim and borrow none of its
logic, or the two would agree on each other's mistakes. Tiles are names ("12-5", "skip"), seats
are absolute, and the Mexican train is -1, all as in a stored turn log.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

MEXICAN = -1
WORDS = ("skip", "draw", "reverse", "trade", "twist", "derail", "wild")


class Play(NamedTuple):
    """A move. With no tile, it is a pass."""

    tile: str | None = None
    train: int | None = None
    far: int | None = None
    target: int | None = None
    direction: int | None = None
    gave: str | None = None


class Laid(NamedTuple):
    tile: str
    near: int
    far: int


PASS = Play()


def pips(tile: str) -> tuple[int, ...]:
    return () if tile in WORDS else tuple(int(end) for end in tile.split("-"))


def is_double(tile: str) -> bool:
    return tile not in WORDS and pips(tile)[0] == pips(tile)[1]


def full_set(rules: dict) -> list[str]:
    numbered = [f"{high}-{low}" for high in range(rules["max_pip"] + 1) for low in range(high + 1)]
    return numbered + [word for word in WORDS for _ in range(rules[f"count.{word}"])]


class Oracle:
    """One game, always waiting at a decision of `seat` until it is `over`.

    `shuffle(round, tiles)` returns the tiles in the order in which they are dealt and drawn.
    `steal(hand)` returns the tile that a Trade takes from that hand.
    """

    def __init__(
        self,
        rules: dict,
        players: int,
        shuffle: Callable[[int, list[str]], list[str]],
        steal: Callable[[list[str]], str],
    ):
        self.rules = rules
        self.players = players
        self.seats = range(players)
        self.shuffle = shuffle
        self.steal = steal
        self.log: list[dict] = []
        self.results: list[dict] = []
        self.totals = [0] * players
        self.round = 0
        self.over = False
        self.start_round()

    def points(self, tile: str) -> int:
        if tile in WORDS:
            return self.rules[f"points.{tile}"]
        return self.rules["double_blank"] if tile == "0-0" else sum(pips(tile))

    def hand_points(self, seat: int) -> int:
        return sum(self.points(tile) for tile in self.hands[seat])

    def end(self, train: int) -> int:
        return self.trains[train][-1].far if self.trains[train] else self.engine

    def record(self, action: str, **fields) -> None:
        row = {
            "round": self.round,
            "step": self.step,
            "turn": self.turn,
            "seat": self.seat,
            "action": action,
            **PASS._asdict(),
            "got": None,
            "choices": None,
            "hand_size": len(self.hands[self.seat]),
            "hand_points": self.hand_points(self.seat),
            "boneyard": len(self.boneyard),
        }
        self.log.append(row | fields)
        self.step += 1

    def draw(self, seat: int) -> str | None:
        if not self.boneyard:
            return None
        self.hands[seat].append(self.boneyard.pop(0))
        return self.hands[seat][-1]

    # Rounds

    def hand_size(self) -> int:
        size = self.rules["hand_size"]
        if isinstance(size, tuple):
            return size[self.players - 2]
        if size != "by_players":
            return size
        size = 15 if self.players <= 4 else 12 if self.players <= 6 else 10
        numbers = self.rules["max_pip"] + 1
        whole = numbers * (numbers + 1) // 2 + sum(self.rules[f"count.{word}"] for word in WORDS)
        if size * self.players > whole - (self.rules["engine"] == "placed"):
            while whole - size * self.players < whole / 4:
                size -= 1
        return size

    def start_round(self) -> None:
        self.round += 1
        self.step = self.turn = self.stuck_turns = 0
        self.hands = [[] for _ in self.seats]
        self.trains = {train: [] for train in [*self.seats, MEXICAN]}
        self.markers = [False] * self.players
        self.skips = [0] * self.players
        self.direction = 1
        self.open_double = None
        first = (self.round - 1) % self.players
        self.engine = self.rules["max_pip"] - self.round + 1

        tiles = full_set(self.rules)
        if self.rules["engine"] == "placed":
            tiles.remove(f"{self.engine}-{self.engine}")
        self.boneyard = list(self.shuffle(self.round, tiles))
        assert sorted(self.boneyard) == sorted(tiles), "a shuffle must keep the same tiles"
        count = self.hand_size() * self.players
        in_order = [self.draw((first + n) % self.players) for n in range(count)]
        self.dealt = [list(hand) for hand in self.hands]

        if self.rules["engine"] == "placed":
            self.start_turn(first)
        else:
            self.open_with(self.find_engine(in_order, first))

    def can_open(self, tile: str) -> bool:
        if self.rules["engine"] == "hunt":
            return tile == f"{self.engine}-{self.engine}"
        return is_double(tile) and all(pips(tile)[0] != past["engine"] for past in self.results)

    def find_engine(self, dealt: list[str], first: int) -> str:
        found = [tile for tile in dealt if self.can_open(tile)]
        if found:
            return max(found, key=pips) if self.rules["engine"] == "highest" else found[0]
        self.seat = first
        while True:
            tile = self.draw(self.seat)
            self.record("hunt", tile=tile)
            if self.can_open(tile):
                return tile
            self.seat = (self.seat + 1) % self.players

    def open_with(self, engine: str) -> None:
        self.engine = pips(engine)[0]
        self.start_turn(next(seat for seat in self.seats if engine in self.hands[seat]))
        self.hands[self.seat].remove(engine)
        self.record("open", tile=engine)
        self.opening = self.rules["first_turn"] == "free"
        if not self.hands[self.seat]:
            self.end_round(self.seat)

    def end_round(self, went_out: int | None) -> None:
        scores = [self.hand_points(seat) for seat in self.seats]
        self.totals = [total + score for total, score in zip(self.totals, scores, strict=True)]
        self.results.append(
            {
                "round": self.round,
                "engine": self.engine,
                "dealt": self.dealt,
                "left": [list(hand) for hand in self.hands],
                "scores": scores,
                "went_out": went_out,
                "turns": self.turn,
            }
        )
        seconds = sum(past["turns"] for past in self.results) * self.rules["seconds_per_turn"]
        out_of_time = self.rules["minutes"] > 0 and seconds >= self.rules["minutes"] * 60
        if out_of_time or self.round == self.rules["rounds"]:
            self.over = True
        else:
            self.start_round()

    # Turns

    def start_turn(self, seat: int) -> None:
        self.seat = seat
        self.turn += 1
        self.opening = False
        self.chaining = False
        self.laid_double = False
        self.has_drawn = False
        if self.skips[seat]:
            self.skips[seat] -= 1
            self.stuck_turns = 0
            self.record("skipped")
            self.end_turn()

    def end_turn(self) -> None:
        self.start_turn((self.seat + self.direction) % self.players)

    # Legal moves

    def may_use(self, train: int) -> bool:
        if train != MEXICAN and self.skips[train] and self.rules["skip_blocks_train"]:
            return False
        if self.open_double is not None:
            return train == self.open_double
        if train == self.seat:
            return True
        started = bool(self.trains[self.seat])
        if self.opening or self.chaining or (not started and self.rules["first_turn"] != "free"):
            return False
        if train == MEXICAN:
            all_started = all(self.trains[seat] for seat in self.seats)
            opens = self.rules["mexican_opens"]
            return opens == "at_once" or (opens == "after_all" and all_started)
        if self.markers[train]:
            return True
        return started and not self.trains[train] and self.rules["start_others"]

    def placements(self, tile: str, train: int) -> list[Play]:
        if tile == "wild":
            return [Play(tile, train, far) for far in range(self.rules["max_pip"] + 1)]
        ends = list(pips(tile))
        if self.end(train) not in ends:
            return []
        ends.remove(self.end(train))
        return [Play(tile, train, ends[0])]

    def word_plays(self, word: str) -> list[Play]:
        opponents = [seat for seat in self.seats if seat != self.seat]
        targets = self.seats if self.rules["self_target"] else opponents
        if word in ("skip", "draw"):
            return [Play(word, target=seat) for seat in targets]
        if word == "twist":
            return [Play(word, target=seat) for seat in targets if len(self.trains[seat]) >= 2]
        if word == "derail":
            return [Play(word, direction=1), Play(word, direction=-1)]
        if word == "reverse":
            return [Play(word)]
        rest = list(self.hands[self.seat])
        rest.remove("trade")
        if not rest:
            return [Play(word)]
        return [Play(word, target=seat, gave=t) for seat in opponents for t in sorted(set(rest))]

    def moves(self) -> list[Play]:
        if self.over:
            return []
        no_double = self.open_double is None
        may_stop = no_double and (self.opening or self.chaining)
        usable = [train for train in self.trains if self.may_use(train)]
        moves = []
        for tile in sorted(set(self.hands[self.seat])):
            if tile == "wild" or tile not in WORDS:
                for train in usable:
                    moves += self.placements(tile, train)
            elif no_double and not may_stop:
                moves += self.word_plays(tile)
        only_words = all(move.tile in WORDS for move in moves)
        if not moves or may_stop or (only_words and not self.rules["must_play_words"]):
            moves.append(PASS)
        return moves

    # Playing

    def play(self, move: Play, moves: list[Play] | None = None) -> None:
        """Make a move. A caller that already has the legal `moves` may pass them in."""
        moves = moves or self.moves()
        assert move in moves, f"{move} is not legal"
        if move == PASS:
            self.decline(len(moves))
            return
        self.hands[self.seat].remove(move.tile)
        self.stuck_turns = 0
        if move.train is None:
            self.play_word(move, len(moves))
        else:
            self.place(move, len(moves))

    def all_laid(self, number: int) -> bool:
        laid = {entry.tile for train in self.trains.values() for entry in train}
        laid.add(f"{self.engine}-{self.engine}")
        return all(tile in laid for tile in full_set(self.rules) if number in pips(tile))

    def place(self, move: Play, choices: int) -> None:
        near = self.end(move.train)
        own = move.train == self.seat
        if own and not self.trains[move.train] and self.rules["first_turn"] == "chain":
            self.chaining = True
        self.trains[move.train].append(Laid(move.tile, near, move.far))
        if own or self.rules["marker_down"] == "any_train":
            self.markers[self.seat] = False
        self.laid_double = near == move.far and not (
            self.rules["dead_double"] == "released" and self.all_laid(near)
        )
        self.open_double = move.train if self.laid_double else None
        self.has_drawn = False
        self.record("place", **move._asdict(), choices=choices)

        held_back = self.laid_double and self.boneyard and not self.rules["out_on_double"]
        if not self.hands[self.seat] and not held_back:
            self.end_round(self.seat)
        elif not self.laid_double and not self.chaining:
            self.end_turn()

    def play_word(self, move: Play, choices: int) -> None:
        got = None
        if move.tile == "skip":
            self.skips[move.target] += 1
        elif move.tile == "draw":
            got = self.draw(move.target)
        elif move.tile == "reverse":
            self.direction = -self.direction
        elif move.tile == "trade" and move.target is not None:
            got = self.steal(list(self.hands[move.target]))
            self.hands[move.target].remove(got)
            self.hands[move.target].append(move.gave)
            self.hands[self.seat].remove(move.gave)
            self.hands[self.seat].append(got)
        elif move.tile == "twist":
            last = self.trains[move.target].pop()
            self.trains[move.target].append(Laid(last.tile, near=last.far, far=last.near))
        elif move.tile == "derail":
            started = [seat for seat in self.seats if self.trains[seat]]
            lifted = [self.trains[seat].pop() for seat in started]
            for index, last in enumerate(lifted):
                self.trains[started[(index + move.direction) % len(started)]].append(last)
        self.record("word", **move._asdict(), got=got, choices=choices)
        if self.hands[self.seat]:
            self.end_turn()
        else:
            self.end_round(self.seat)

    def decline(self, choices: int) -> None:
        if not self.laid_double:
            duty = "announce" if self.opening or self.chaining else "draw"
        elif self.has_drawn or not self.hands[self.seat]:
            duty = "draw"
        else:
            duty = self.rules["own_double"]

        if duty == "announce":
            self.stuck_turns = 0
            self.record("pass", choices=choices)
            self.end_turn()
        elif duty == "draw" and self.boneyard and not self.has_drawn:
            self.has_drawn = True
            self.record("draw", tile=self.draw(self.seat), choices=choices)
        else:
            self.mark(choices)

    def mark(self, choices: int) -> None:
        if self.boneyard:
            self.stuck_turns = 0
        elif self.markers[self.seat]:
            self.stuck_turns += 1
        else:
            self.stuck_turns = 1
        self.markers[self.seat] = True
        self.record("mark", choices=choices)
        if self.stuck_turns == self.players:
            self.end_round(None)
        else:
            self.end_turn()


def play_greedy(rules: dict, players: int, rng: random.Random) -> Oracle:
    """Play a whole game in which every seat sheds its dearest tile, and passes only if it must."""
    game = Oracle(rules, players, lambda _, tiles: rng.sample(tiles, len(tiles)), rng.choice)
    while not game.over:
        moves = game.moves()
        worth = [-1 if move == PASS else game.points(move.tile) for move in moves]
        most = max(worth)
        dearest = [move for move, points in zip(moves, worth, strict=True) if points == most]
        game.play(rng.choice(dearest), moves)
    return game
