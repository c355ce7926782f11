"""A word as data: its aim and effects, the seven printed words, and what makes one valid."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from mtsim._util.errors import InputError, suggest
from mtsim.rules.effects import HAND_VERBS, Effect, Verb, Who, read_effect
from mtsim.rules.tiles import FIRST_WORD, MAX_WORDS, TILES, WORD_NAMES, Tile, Word

AIMS = ("none", "opponent", "player", "train", "side", "own_train")
SEAT_AIMS = ("opponent", "player")
MAX_EFFECTS = 4
MAX_LETTERS = 20
MAX_INVENTED = MAX_WORDS - len(WORD_NAMES)
#: The words that `self_target` widens.
SELF_TARGETED = (Word.SKIP, Word.DRAW, Word.TWIST)
#: These mean something else in a key, in the log, or at the prompt of `play`.
_RESERVED = """
    all aim effects count points words name base rules players none true false
    place pass give gain hunt open word mark skipped
    hint help quit exit undo back trains play p q h
    on to with giving as the my me mine own myself left right mexican train opponent partner seat
    player you your up down
""".split()  # noqa: SIM905
Item = TypeVar("Item")


class WordRule(NamedTuple):
    """What a word's player chooses, and what then happens."""

    tile: Tile
    aim: str
    effects: tuple[Effect, ...]

    @property
    def targets_a_seat(self) -> bool:
        return self.aim in (*SEAT_AIMS, "train") and bool(self.effects)


class RuleError(InputError):
    """A fault in one key, which a rules file can trace to its line."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


class PerWord(Mapping[str, Item]):
    """A value for each word: `rules.count.wild`, `rules.count["wild"]` or by its tile."""

    _values: dict[str, Item]

    def __init__(self, values: Mapping[str, Item]) -> None:
        vars(self)["_values"] = dict(values)

    def __getitem__(self, word: str | int) -> Item:
        if not isinstance(word, str):
            is_word = 0 <= word - FIRST_WORD < len(self)
            word = list(self)[word - FIRST_WORD] if is_word else str(TILES.get(word, word))
        if word not in self._values:
            raise KeyError(f"{word} is not a word. {suggest(word, self)}")
        return self._values[word]

    def __getattr__(self, word: str) -> Item:
        if word not in vars(self).get("_values", ()):
            raise AttributeError(f"{word} is not a word of these rules")
        return self._values[word]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("rules cannot be changed; use rules.changed(...)")

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(tuple(self._values.items()))

    def __repr__(self) -> str:
        return f"PerWord({', '.join(f'{word}={value!r}' for word, value in self.items())})"


def _printed(tile: Word, aim: str, *effects: str) -> tuple[str, WordRule]:
    return str(tile), WordRule(tile, aim, tuple(map(read_effect, effects)))


PRINTED = PerWord(
    dict(
        [
            _printed(Word.SKIP, "opponent", "target skips 1"),
            _printed(Word.DRAW, "opponent", "target draws 1"),
            _printed(Word.REVERSE, "none", "play reverses"),
            _printed(Word.TRADE, "opponent", "you take", "you give"),
            _printed(Word.TWIST, "opponent", "target twists"),
            _printed(Word.DERAIL, "side", "trains derail"),
            _printed(Word.WILD, "train"),
        ]
    )
)
PRINTED_COPIES = PerWord(dict.fromkeys(WORD_NAMES, 2))
PRINTED_POINTS = PerWord(dict(zip(WORD_NAMES, (30, 30, 30, 30, 40, 40, 50), strict=True)))


def moves_tiles(word: WordRule) -> bool:
    """Whether it moves tiles between hands, so that as a last tile it does nothing."""
    return any(effect.verb in HAND_VERBS for effect in word.effects)


def has_one_row(word: WordRule) -> bool:
    """Whether the log has the tile that it brings in the word's own row, with no `gain`."""
    return word.tile in (Word.DRAW, Word.TRADE) and word == PRINTED[word.tile]


def check_name(name: str, keys: Mapping[str, object]) -> None:
    """Refuse a name that an invented word cannot have. `keys` are the rules' other keys."""
    if not name.isalpha() or len(name) > MAX_LETTERS:
        raise InputError(
            f"{name[:40]!r} cannot name a word. Use up to {MAX_LETTERS} letters, and nothing else."
        )
    if name in _RESERVED or name in keys:
        raise InputError(f"'{name}' is already a key or a move. Give the word another name.")


def _aims_for(effect: Effect) -> tuple[str, ...]:
    """The aims with which an effect has what it needs."""
    if effect == "target twists":
        return (*SEAT_AIMS, "train")
    if effect.verb == Verb.DERAIL or (effect.verb in HAND_VERBS and effect.who == Who.EVERYONE):
        return ("side",)
    return SEAT_AIMS if effect.who == Who.TARGET or effect.verb in HAND_VERBS else AIMS


def _wild_fault(word: WordRule) -> tuple[str, str] | None:
    if word.effects:
        return "effects", "Wild is placed, and has no effects. Invent a word for them."
    if word.aim not in ("train", "own_train"):
        return "aim", 'Wild is placed, so its aim is "train" or "own_train".'
    return None


def fault_in(word: WordRule) -> tuple[str, str] | None:
    """For any word but Wild: the key to blame, and the cause and fix."""
    if not 1 <= len(word.effects) <= MAX_EFFECTS:
        return "effects", f"A word has 1 to {MAX_EFFECTS} effects, not {len(word.effects)}."
    if word.aim == "own_train":
        return "aim", 'Only Wild can have the aim "own_train". Did you mean "train"?'
    if word.aim == "train" and "target twists" not in word.effects:
        return "aim", 'The aim "train" goes only with \'target twists\'. Did you mean "opponent"?'
    may_be_lost = ""
    for effect in word.effects:
        if word.aim not in (aims := _aims_for(effect)):
            wanted = " or ".join(f'"{aim}"' for aim in aims)
            return "effects", f"'{effect}' needs the aim {wanted}, not \"{word.aim}\"."
        if effect == "you give" and may_be_lost:
            fix = "Keep one." if effect == may_be_lost else "Put 'you give' first."
            return "effects", f"'{may_be_lost}' could lose the tile for 'you give'. {fix}"
        if effect in ("you give", "you swap hands"):
            may_be_lost = effect
    return None


def check_word(word: WordRule) -> None:
    """Refuse effects that do not suit the aim, or that could lose the tile to be given."""
    if fault := _wild_fault(word) if word.tile == Word.WILD else fault_in(word):
        key = f"words.{word.tile}.{fault[0]}"
        raise RuleError(f"{key}: {fault[1]}", key)
