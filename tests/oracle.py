"""The whole game in naive Python, to check the engine against.

It was written from the rules alone. It must import nothing from mtsim and borrow none of its
logic, or the two would agree on each other's mistakes. Tiles are names ("12-5", "skip"), seats
are absolute, and the Mexican train is -1, all as in a stored turn log.
"""

import contextlib
import random
from collections.abc import Callable
from typing import NamedTuple

MEXICAN = -1
#: Unchanged, these two have one row in the log.
ONE_ROW = {
    "draw": ("opponent", ["target draws 1"]),
    "trade": ("opponent", ["you take", "you give"]),
}
BETWEEN_HANDS = ("take", "give", "swap")


class Play(NamedTuple):
    """A move. With no tile, it is a pass."""

    tile: str | None = None
    train: int | None = None
    far: int | None = None
    target: int | None = None
    direction: int | None = None
    gave: str | None = None


class Gift(NamedTuple):
    """The move of a seat that must hand over a tile."""

    tile: str
    target: int


class Laid(NamedTuple):
    tile: str
    near: int
    far: int


PASS = Play()


def is_word(tile: str | None) -> bool:
    return tile is not None and "-" not in tile


def words_of(rules: dict) -> list[str]:
    return [key.removeprefix("count.") for key in rules if key.startswith("count.")]


def parsed(effect: str) -> tuple[str, str, int]:
    """Who, the verb without its s, and the number."""
    who, verb, *rest = effect.replace("all trains", "all").split()
    return who, verb.removesuffix("s"), int(rest[0]) if rest and rest[0].isdigit() else 1


def pips(tile: str) -> tuple[int, ...]:
    return () if is_word(tile) else tuple(int(end) for end in tile.split("-"))


def is_double(tile: str) -> bool:
    return not is_word(tile) and pips(tile)[0] == pips(tile)[1]


def full_set(rules: dict) -> list[str]:
    numbered = [f"{high}-{low}" for high in range(rules["max_pip"] + 1) for low in range(high + 1)]
    return numbered + [word for word in words_of(rules) for _ in range(rules[f"count.{word}"])]


class Oracle:
    """One game, always waiting at a decision of `seat` until it is `over`.

    `shuffle(round, tiles)` returns the tiles in the order in which they are dealt and drawn.
    `steal(hand, n)` returns the tile taken at random from that hand, as an effect's nth.
    """

    def __init__(
        self,
        rules: dict,
        players: int,
        shuffle: Callable[[int, list[str]], list[str]],
        steal: Callable[[list[str], int], str],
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
        if is_word(tile):
            return self.rules[f"points.{tile}"]
        if tile == "0-0":
            return self.rules["double_blank"]
        return sum(end or self.rules["blank_half"] for end in pips(tile))

    def team(self, seat: int) -> set[int]:
        return (
            {seat, (seat + self.players // 2) % self.players} if self.rules["partners"] else {seat}
        )

    def team_totals(self) -> list[int]:
        return [sum(self.totals[each] for each in self.team(seat)) for seat in self.seats]

    def engines(self) -> list[int]:
        named, every = self.rules["engines"], list(range(self.rules["max_pip"] + 1))
        orders = {
            "up": every,
            "down": every[::-1],
            "even": every[::2][::-1],
            "odd": every[1::2][::-1],
        }
        return orders[named] if isinstance(named, str) else list(named)

    @property
    def open_double(self) -> int | None:
        """The train that must be covered."""
        return self.doubles[0] if self.doubles and not self.roaming else None

    def hand_points(self, seat: int) -> int:
        return sum(self.points(tile) for tile in self.hands[seat])

    def end(self, train: int) -> int:
        return self.trains[train][-1].far if self.trains[train] else self.engine

    def record(self, action: str, seat: int | None = None, **fields) -> None:
        seat = self.seat if seat is None else seat
        row = {
            "round": self.round,
            "step": self.step,
            "turn": self.turn,
            "seat": seat,
            "action": action,
            **PASS._asdict(),
            "got": None,
            "choices": None,
            "hand_size": len(self.hands[seat]),
            "hand_points": self.hand_points(seat),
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
        whole = len(full_set(self.rules))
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
        self.owes = [0] * self.players
        self.doubles = []
        self.roaming = False
        self.asked = None
        first = (self.round - 1) % self.players
        self.engine = self.engines()[(self.round - 1) % len(self.engines())]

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
        this_cycle = self.results[len(self.results) - len(self.results) % len(self.engines()) :]
        unused = set(self.engines()) - {past["engine"] for past in this_cycle}
        return is_double(tile) and pips(tile)[0] in unused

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
        reached = 0 < self.rules["target_score"] <= max(self.team_totals())
        if out_of_time or reached or self.round == self.rules["rounds"]:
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
        self.drawn = 0
        self.roaming = False
        if not self.rules["others_cover"]:
            self.doubles = []
        self.began_clear = not self.doubles
        if self.skips[seat]:
            self.skips[seat] -= 1
            self.stuck_turns = 0
            self.record("skipped")
            self.end_turn()
        else:
            owed, self.owes[seat] = self.owes[seat], 0
            self.gain_from_boneyard(seat, owed)

    def gain_from_boneyard(self, seat: int, count: int) -> None:
        for _ in range(min(count, len(self.boneyard))):
            self.record("gain", seat, tile=self.draw(seat))

    def end_turn(self) -> None:
        self.start_turn((self.seat + self.direction) % self.players)

    # Legal moves

    def may_use(self, train: int) -> bool:
        if train != MEXICAN and self.skips[train] and self.rules["skip_blocks_train"]:
            return False
        if self.open_double is not None:
            return train == self.open_double
        if train == self.seat or train in self.doubles:
            return True
        started = bool(self.trains[self.seat])
        if self.opening or self.chaining or (not started and self.rules["first_turn"] != "free"):
            return False
        if train == MEXICAN:
            all_started = all(self.trains[seat] for seat in self.seats)
            opens = self.rules["mexican_opens"]
            lapped = opens == "after_lap" and self.turn > self.players
            return opens == "at_once" or lapped or (opens == "after_all" and all_started)
        if self.markers[train] or train in self.team(self.seat):
            return True
        return started and not self.trains[train] and self.rules["start_others"]

    def placements(self, tile: str, train: int) -> list[Play]:
        if tile == "wild":
            if self.rules["words.wild.aim"] == "own_train" and train not in (
                self.seat,
                *self.doubles,
            ):
                return []
            return [Play(tile, train, far) for far in range(self.rules["max_pip"] + 1)]
        ends = list(pips(tile))
        if self.end(train) not in ends:
            return []
        ends.remove(self.end(train))
        return [Play(tile, train, ends[0])]

    def word_plays(self, word: str) -> list[Play]:
        aim, effects = self.rules[f"words.{word}.aim"], self.rules[f"words.{word}.effects"]
        rest = list(self.hands[self.seat])
        rest.remove(word)
        if aim == "none" or (not rest and any(parsed(e)[1] in BETWEEN_HANDS for e in effects)):
            return [Play(word)]
        if aim == "side":
            return [Play(word, direction=1), Play(word, direction=-1)]
        targets = list(self.trains if aim == "train" else self.seats)
        if aim == "opponent" and not (
            self.rules["self_target"] and word in ("skip", "draw", "twist")
        ):
            targets = [seat for seat in targets if seat not in self.team(self.seat)]
        if "target twists" in effects:
            targets = [train for train in targets if len(self.trains[train]) >= 2]
        gifts = sorted(set(rest)) if "you give" in effects else [None]
        return [Play(word, target=target, gave=gift) for target in targets for gift in gifts]

    def moves(self) -> list[Play]:
        if self.over:
            return []
        if self.asked is not None:
            return [Gift(tile, self.asked) for tile in sorted(set(self.hands[self.seat]))]
        no_double = not self.doubles
        may_stop = no_double and (self.opening or self.chaining)
        usable = [train for train in self.trains if self.may_use(train)]
        moves = []
        for tile in sorted(set(self.hands[self.seat])):
            if tile == "wild" or not is_word(tile):
                for train in usable:
                    moves += self.placements(tile, train)
            elif no_double and not may_stop:
                moves += self.word_plays(tile)
        only_words = all(is_word(move.tile) for move in moves)
        if not moves or may_stop or (only_words and not self.rules["must_play_words"]):
            moves.append(PASS)
        return moves

    # Playing

    def play(self, move: Play, moves: list[Play] | None = None) -> None:
        """Make a move. A caller that already has the legal `moves` may pass them in."""
        moves = moves or self.moves()
        assert move in moves, f"{move} is not legal"
        if isinstance(move, Gift):
            self.record("give", **move._asdict(), choices=len(moves))
            self.go_on(move.tile)
            return
        if move == PASS:
            self.decline(len(moves))
            return
        self.hands[self.seat].remove(move.tile)
        self.stuck_turns = 0
        if move.train is None:
            self.word = self.play_word(move, len(moves))
            self.go_on(None)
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
        is_free = self.began_clear and not self.opening and not self.chaining
        self.roaming = self.rules["after_double"] == "anywhere" and is_free
        if self.roaming:
            self.doubles = [train for train in self.doubles if train != move.train]
            self.doubles += [move.train] * self.laid_double
        else:
            self.doubles[:1] = [move.train] * self.laid_double
        self.drawn = 0
        self.record("place", **move._asdict(), choices=choices)

        held_back = self.laid_double and self.boneyard and not self.rules["out_on_double"]
        if not self.hands[self.seat] and not held_back:
            self.end_round(self.seat)
        elif not self.laid_double and not self.chaining:
            self.end_turn()

    def go_on(self, answer: str | None) -> None:
        """Carry the word on, until it is done or asks a seat for a tile."""
        with contextlib.suppress(StopIteration):
            self.seat, self.asked = self.word.send(answer)

    def play_word(self, move: Play, choices: int):
        """A generator, which yields a giver and a receiver and is sent the tile chosen."""
        you, again = self.seat, False
        aim, effects = (self.rules[f"words.{move.tile}.{key}"] for key in ("aim", "effects"))
        if not self.hands[you] and any(parsed(each)[1] in BETWEEN_HANDS for each in effects):
            effects = []
        if ONE_ROW.get(move.tile) == (aim, list(effects)):
            got = self.draw(move.target) if move.gave is None else self.trade(move)
            self.record("word", **move._asdict(), got=got, choices=choices)
            effects = []
        else:
            self.record("word", **move._asdict(), choices=choices)
        for who, verb, amount in map(parsed, effects):
            if verb in BETWEEN_HANDS:
                yield from self.move_tiles(you, move, who, verb)
                self.seat, self.asked = you, None
            elif verb == "derail":
                self.derail([*self.seats, *[MEXICAN] * (who == "all")], move.direction)
            elif verb == "reverse":
                self.direction = -self.direction
            elif verb == "play":
                again = True
            else:
                for seat in self.subjects(you, move, who):
                    self.affect(seat, verb, amount)
        empty = [seat for seat in self.clockwise(you) if not self.hands[seat]]
        if empty:
            self.end_round(empty[0])
        elif again:
            self.start_turn(you)
        else:
            self.end_turn()

    def trade(self, move: Play) -> str:
        got = self.steal(list(self.hands[move.target]), 0)
        self.hands[move.target].remove(got)
        self.hands[move.target].append(move.gave)
        self.hands[self.seat].remove(move.gave)
        self.hands[self.seat].append(got)
        return got

    def clockwise(self, first: int) -> list[int]:
        return [(first + step) % self.players for step in self.seats]

    def subjects(self, you: int, move: Play, who: str) -> list[int]:
        return {
            "target": [move.target],
            "you": [you],
            "next": [(you + self.direction) % self.players],
            "others": [seat for seat in self.clockwise(you) if seat not in self.team(you)],
            "everyone": self.clockwise(you),
        }[who]

    def affect(self, seat: int, verb: str, amount: int) -> None:
        if verb == "draw":
            self.gain_from_boneyard(seat, amount)
        elif verb == "owe":
            self.owes[seat] += amount
        elif verb == "skip":
            self.skips[seat] += amount
        elif verb in ("mark", "unmark"):
            self.markers[seat] = verb == "mark"
        elif len(self.trains[seat]) >= 2:
            last = self.trains[seat].pop()
            self.trains[seat].append(Laid(last.tile, near=last.far, far=last.near))

    def derail(self, ring: list[int], direction: int) -> None:
        started = [train for train in ring if self.trains[train]]
        lifted = [self.trains[train].pop() for train in started]
        for index, last in enumerate(lifted):
            self.trains[started[(index + direction) % len(started)]].append(last)

    def in_order(self, hand: list[str]) -> list[str]:
        words = words_of(self.rules)
        return sorted(hand, key=lambda t: (1, words.index(t)) if is_word(t) else (0, *pips(t)))

    def move_tiles(self, you: int, move: Play, who: str, verb: str):
        if who == "everyone":
            pairs = [(s, (s + move.direction) % self.players) for s in self.clockwise(you)]
        else:
            pairs = [(you, move.target) if who == "you" else (move.target, you)]
        moved = []
        for subject, other in (pair for pair in pairs if pair[0] != pair[1]):
            if verb == "swap":
                moved += [(other, subject, tile) for tile in self.in_order(self.hands[other])]
                moved += [(subject, other, tile) for tile in self.in_order(self.hands[subject])]
            elif verb == "take" and self.hands[other]:
                moved.append((other, subject, self.steal(list(self.hands[other]), len(moved))))
            elif verb == "give" and self.hands[subject]:
                moved.append(
                    (subject, other, move.gave if who == "you" else (yield subject, other))
                )
        for giver, taker, tile in moved:
            self.hands[giver].remove(tile)
            self.hands[taker].append(tile)
            self.record("gain", taker, tile=tile, target=giver)

    def decline(self, choices: int) -> None:
        if not self.laid_double:
            duty = "announce" if self.opening or self.chaining else "draw"
        elif self.drawn or not self.hands[self.seat]:
            duty = "draw"
        else:
            duty = self.rules["own_double"]

        if duty == "announce":
            self.stuck_turns = 0
            self.record("pass", choices=choices)
            self.end_turn()
        elif duty == "draw" and self.boneyard and self.drawn != self.rules["draws"]:
            self.drawn += 1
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
    game = Oracle(
        rules,
        players,
        lambda _, tiles: rng.sample(tiles, len(tiles)),
        lambda hand, _: rng.choice(hand),
    )
    while not game.over:
        moves = game.moves()
        worth = [-1 if move == PASS else game.points(move.tile) for move in moves]
        most = max(worth)
        dearest = [move for move, points in zip(moves, worth, strict=True) if points == most]
        game.play(rng.choice(dearest), moves)
    return game
