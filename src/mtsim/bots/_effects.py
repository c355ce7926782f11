"""What the fixed bots make of a word, from its effects."""

from mtsim import MEXICAN, NONE, Move, Verb, View, Who

#: A marker or a turned end, as a share of a tile or a turn.
_NUISANCE = 0.3


def is_friend(view: View, seat: int) -> bool:
    return seat == 0 or seat == view.partner


def aims_at_a_seat(move: Move) -> bool:
    return move.target != NONE and move.target != MEXICAN


def _setback(view: View, verb: int, amount: int) -> float:
    """About how many turns an effect costs each seat that it falls on."""
    if verb == Verb.DRAW or verb == Verb.OWE:
        return min(amount, view.boneyard)
    if verb == Verb.SKIP:
        return amount
    if verb == Verb.MARK or verb == Verb.TWIST:
        return _NUISANCE
    return -_NUISANCE if verb == Verb.UNMARK else -1.0 if verb == Verb.PLAY_AGAIN else 0.0


def _tiles_gained(view: View, move: Move) -> int:
    """How many more tiles I hold, from the target's hand, once the word's effects are done."""
    if not aims_at_a_seat(move) or move.target == 0:
        return 0
    mine, theirs = view.hand_sizes[0] - 1, view.hand_sizes[move.target]
    for effect in move.effects:
        if effect.verb == Verb.SWAP_HANDS:
            mine, theirs = theirs, mine
        elif effect == "you give":
            mine, theirs = mine - 1, theirs + 1
        elif (effect == "you take" or effect == "target gives") and theirs:
            mine, theirs = mine + 1, theirs - 1
    return mine - view.hand_sizes[0] + 1


def turns_gained(view: View, move: Move) -> float:
    """About how many turns a word gains my side on the opponent whom it hits."""
    gained = 0.0 if is_friend(view, move.target) else -2.0 * _tiles_gained(view, move)
    for effect in move.effects:
        setback = _setback(view, effect.verb, effect.amount)
        if effect.who == Who.YOU or (effect.who == Who.TARGET and is_friend(view, move.target)):
            gained -= setback
        elif effect.who != Who.EVERYONE:
            gained += setback
    return gained


def harms_my_side(view: View, move: Move) -> bool:
    """Whether a word is aimed at me or my partner, and does its target no good."""
    if not is_friend(view, move.target) or not move.effects:
        return False
    setback = 0.0
    for effect in move.effects:
        setback += _setback(view, effect.verb, effect.amount) * (effect.who == Who.TARGET)
    return setback >= 0


def harms_my_partner(view: View, move: Move) -> bool:
    return view.partner > 0 and move.target == view.partner and harms_my_side(view, move)


def extra_turns(view: View, move: Move) -> float:
    """`turns_gained`, less the one turn or none that a bot's weight for any word allows for."""
    gained = turns_gained(view, move)
    return gained - min(max(gained, 0.0), 1.0)
