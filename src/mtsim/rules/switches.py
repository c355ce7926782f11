"""Every rule switch: its key, the values it takes, and what it means."""

from dataclasses import dataclass

from mtsim.errors import InputError, suggest
from mtsim.messages import spellable
from mtsim.rules.tiles import MAX_COPIES, MAX_PIP, MAX_TILES, WORD_NAMES
from mtsim.rules.values import normal_name, read_number, read_truth, read_whole

Value = int | float | bool | str

MIN_PIP = 6
MAX_POINTS = 1_000
MAX_CLOCK = 1_000_000


@dataclass(frozen=True)
class Switch:
    """A switch takes one of its `options`, a number within its `bounds`, or else true or false."""

    key: str
    meaning: str
    options: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    fractional: bool = False

    def read(self, value: object) -> Value:
        value = spellable(value)
        name = normal_name(str(value))
        if name in self.options:
            return name
        if self.bounds:
            return self._read_number(value, *self.bounds)
        if self.options:
            raise InputError(f"{self.key} cannot be {value!r}. {suggest(name, self.options)}")
        return read_truth(self.key, value)

    def _read_number(self, value: object, low: float, high: float) -> Value:
        if self.fractional:
            number = read_number(self.key, value, low, high)
            return int(number) if number.is_integer() else number
        name = f"{self.key}, if not {self.options[0]}," if self.options else self.key
        return read_whole(name, value, int(low), int(high))

    @property
    def allowed(self) -> str:
        numbers = [f"{self.bounds[0]:,} to {self.bounds[1]:,}"] if self.bounds else []
        return ", ".join([*numbers, *(f'"{name}"' for name in self.options)]) or "true, false"


_ALL = (
    Switch(
        "engine",
        "How a round's opening double is found. hunt: its holder opens, after drawing for it if "
        "need be. placed: it is on the hub before the deal. first_drawn: the first unused double "
        "dealt or hunted. highest: the highest unused double dealt, or else the first hunted.",
        ("hunt", "placed", "first_drawn", "highest"),
    ),
    Switch(
        "minutes",
        "A timed game ends with the round in which its simulated clock gets here. 0 is no limit.",
        bounds=(0, MAX_CLOCK),
        fractional=True,
    ),
    Switch(
        "seconds_per_turn",
        "What each turn, a skipped one too, adds to that clock.",
        bounds=(0.001, MAX_CLOCK),
        fractional=True,
    ),
    Switch("max_pip", "The highest number in the set.", bounds=(MIN_PIP, MAX_PIP)),
    Switch("rounds", "Rounds in a game: at most max_pip + 1.", bounds=(1, MAX_PIP + 1)),
    Switch(
        "hand_size",
        "Tiles dealt to each player, up to what the set can deal. by_players: 15 for up to four "
        "players, 12 for five or six, 10 for more.",
        ("by_players",),
        bounds=(1, MAX_TILES // 2),
    ),
    *(
        Switch(f"count.{word}", "Copies of each word in the set.", bounds=(0, MAX_COPIES))
        for word in WORD_NAMES
    ),
    *(
        Switch(f"points.{word}", "What each word costs if left in hand.", bounds=(0, MAX_POINTS))
        for word in WORD_NAMES
    ),
    Switch("double_blank", "What 0-0 costs if left in hand.", bounds=(0, MAX_POINTS)),
    Switch(
        "first_turn",
        "free: no special rule. own: until your train is started you may place only there. "
        "chain: as own, and in the turn that starts it you may keep adding to it.",
        ("free", "own", "chain"),
    ),
    Switch("start_others", "Once your train is started, you may start another's unmarked train."),
    Switch(
        "mexican_opens",
        "Whether the Mexican train waits until every personal train is started.",
        ("after_all", "at_once"),
    ),
    Switch("marker_down", "Where you must place to lower your marker.", ("any_train", "own_train")),
    Switch(
        "own_double",
        "If you cannot cover your own double. announce: your turn just ends. mark: your marker "
        "goes up. draw: you draw once, and your marker goes up unless that covers it.",
        ("announce", "mark", "draw"),
    ),
    Switch(
        "dead_double",
        "A double whose numbered covers are all on the table. blocks: it is open like any other. "
        "released: it needs no cover.",
        ("blocks", "released"),
    ),
    Switch("out_on_double", "You may go out on a double while tiles are left to draw."),
    Switch("must_play_words", "You must play a word or Wild when you have no other move."),
    Switch("skip_blocks_train", "Nobody may place on a train while a Skip lies on it."),
    Switch("self_target", "Skip, Draw and Twist may target their own player."),
)
SWITCHES = {switch.key: switch for switch in _ALL}


def find_switch(key: str) -> Switch:
    name = normal_name(str(key))
    if name not in SWITCHES:
        raise InputError(f"Unknown rule '{key}'. {suggest(name, SWITCHES)}")
    return SWITCHES[name]
