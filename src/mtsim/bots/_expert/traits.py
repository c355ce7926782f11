"""A word as numbers, from its effects alone."""

import numpy as np

from mtsim import Rules, Verb, View, Who, Word
from mtsim.bots._expert.records import (
    DERAIL_KIND,
    DRAW_KIND,
    KINDS,
    REVERSE_KIND,
    SKIP_KIND,
    TRADE_KIND,
    TRAITS,
    TWIST_KIND,
    WILD_KIND,
    Record,
)

# Tiles drawn and turns lost have four traits each: the target, the next, all the others, and me.
_DRAWS, _SKIPS, _MARKS, _MY_MARK, _TWISTS, _MY_TWIST = 0, 4, 8, 9, 10, 11
_TAKE, _GIVEN, _GIVE, SWAP, _ALL_TAKE, _ALL_GIVE, _DERAIL, _REVERSE, _AGAIN = range(12, 21)
#: Whether playing it as my last tile leaves me with another.
_NO_WAY_OUT = 21
_ME = 3
_SUBJECTS = {
    Who.TARGET: [0],
    Who.NEXT: [1],
    Who.OTHERS: [2],
    Who.YOU: [_ME],
    Who.EVERYONE: [2, _ME],
}
_PLAIN = {
    (Who.YOU, Verb.TAKE): _TAKE,
    (Who.TARGET, Verb.GIVE): _GIVEN,
    (Who.YOU, Verb.GIVE): _GIVE,
    (Who.YOU, Verb.SWAP_HANDS): SWAP,
    (Who.EVERYONE, Verb.TAKE): _ALL_TAKE,
    (Who.EVERYONE, Verb.GIVE): _ALL_GIVE,
    (Who.TRAINS, Verb.DERAIL): _DERAIL,
    (Who.ALL_TRAINS, Verb.DERAIL): _DERAIL,
    (Who.PLAY, Verb.REVERSE): _REVERSE,
    (Who.YOU, Verb.PLAY_AGAIN): _AGAIN,
}
_KIND_OF = {
    **dict.fromkeys((Verb.DRAW, Verb.OWE), DRAW_KIND),
    **dict.fromkeys((Verb.SKIP, Verb.PLAY_AGAIN), SKIP_KIND),
    **dict.fromkeys((Verb.TAKE, Verb.GIVE, Verb.SWAP_HANDS), TRADE_KIND),
    Verb.TWIST: TWIST_KIND,
    Verb.DERAIL: DERAIL_KIND,
}
#: By amount. Each further tile or turn adds less.
_SIZES = np.sqrt(np.arange(10), dtype=np.float32)
_KEY_BITS = 4


def _traits_of(who: Who, verb: Verb) -> list[float]:
    traits = [0.0] * TRAITS
    if (who, verb) in _PLAIN:
        traits[_PLAIN[who, verb]] = 1
    for subject in _SUBJECTS.get(who, ()):
        if verb in (Verb.DRAW, Verb.OWE, Verb.SKIP):
            traits[(_SKIPS if verb == Verb.SKIP else _DRAWS) + subject] = 1
            traits[_NO_WAY_OUT] += verb == Verb.DRAW and subject == _ME
        elif verb == Verb.TWIST:
            traits[_MY_TWIST if subject == _ME else _TWISTS] = 1
        elif verb in (Verb.MARK, Verb.UNMARK):
            traits[_MY_MARK if subject == _ME else _MARKS] = 1 if verb == Verb.MARK else -1
    return traits


def _with_effect(key: int, who: int, verb: int, amount: int) -> int:
    """Extend a number that only one list of effects gives."""
    return ((key << _KEY_BITS | who) << _KEY_BITS | verb) << _KEY_BITS | amount


#: By subject and verb. No verb is 0.
_BY_EFFECT = np.zeros((len(Who), len(Verb) + 1, TRAITS), np.float32)
_BY_EFFECT[:, 1:] = [[_traits_of(who, verb) for verb in Verb] for who in Who]
_KINDS = np.array([REVERSE_KIND, *(_KIND_OF.get(verb, REVERSE_KIND) for verb in Verb)])
#: The tiles that an effect brings me, and the turns that it costs me, for each of its amount.
_BURDENS = _BY_EFFECT[:, :, [_DRAWS + _ME, _SKIPS + _ME, _TAKE, _GIVEN]].sum(axis=2, dtype=int)
_BURDENS -= _BY_EFFECT[:, :, [_GIVE, _AGAIN]].sum(axis=2, dtype=int)
#: Those of each kind's usual word, which is the printed one.
USUAL_TRAITS, _USUAL_KEYS = np.zeros((KINDS, TRAITS), np.float32), np.zeros(KINDS, int)
for _word in Rules().words.values():
    for _each in _word.effects:
        _kind = _KINDS[_word.effects[0].verb]
        USUAL_TRAITS[_kind] += _BY_EFFECT[_each.who, _each.verb]
        _USUAL_KEYS[_kind] = _with_effect(_USUAL_KEYS[_kind], _each.who, _each.verb, _each.amount)


def read_words(context: Record, view: View) -> None:
    """Find each word's kind, and how it differs from that kind's usual word."""
    context.unusual, context.plain_word = 0, Word.WILD
    for place in range(len(view.rules.count)):
        effects, key, needs_a_train = view.effects(Word.SKIP + place), 0, False
        for effect in effects:
            key = _with_effect(key, effect.who, effect.verb, effect.amount)
            needs_a_train |= effect.verb == Verb.TWIST
        kind = context.kinds[place] = _KINDS[effects[0].verb] if len(effects) else WILD_KIND
        if kind != WILD_KIND and not needs_a_train:
            context.plain_word = Word.SKIP + place
        if key != _USUAL_KEYS[kind] and view.rules.count[Word.SKIP + place]:
            context.unusual |= 1 << place
            _read_traits(context, view, place)


def _read_traits(context: Record, view: View, place: int) -> None:
    kind, burden = context.kinds[place], 0
    for trait in range(TRAITS):
        context.traits[place, trait] = -USUAL_TRAITS[kind, trait]
    for effect in view.effects(Word.SKIP + place):
        burden += _BURDENS[effect.who, effect.verb] * effect.amount
        for trait in range(TRAITS):
            size = _BY_EFFECT[effect.who, effect.verb, trait] * _SIZES[effect.amount]
            context.traits[place, trait] += size
    context.burdens[place] = burden


def add_traits(context: Record, place: int, times: float) -> None:
    """Add a word's traits to the last inputs written."""
    start = max(context.written - TRAITS, 0)
    for trait in range(TRAITS):
        context.inputs[start + trait] += np.float32(times) * context.traits[place, trait]
