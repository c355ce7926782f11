"""What no move of mine changes: the rules, and the tiles that I have not seen."""

from mtsim import MEXICAN, View, Word, tile
from mtsim.bots._expert.records import A_WILD, A_WORD, KINDS, WILD_KIND, Record, first_bit, power
from mtsim.bots._expert.traits import read_words

#: A tile's mean points in the `deluxe` set.
_USUAL_POINTS = 1592 / 105


def init_context(context: Record, view: View) -> None:
    rules = view.rules
    context.players, context.partner = view.players, view.partner
    context.numbers, context.wild_points = rules.max_pip + 1, rules.points.wild
    context.blank, context.blank_half = rules.double_blank, rules.blank_half
    context.chains, context.roams = rules.first_turn == "chain", rules.after_double == "anywhere"
    context.guessed = context.shape_count = 0
    tiles = context.numbers * (context.numbers + 1) // 2
    points = (tiles + rules.blank_half) * rules.max_pip + rules.double_blank
    for place in range(len(rules.count)):
        tiles += rules.count[Word.SKIP + place]
        points += rules.count[Word.SKIP + place] * rules.points[Word.SKIP + place]
    context.unit = points / tiles / _USUAL_POINTS
    context.per_unit = 1 / context.unit
    read_words(context, view)
    _count_unseen(context, view)


def _count_unseen(context: Record, view: View) -> None:
    halves = points = words = 0
    for pip in range(context.numbers):
        context.unseen[pip] = view.unseen_fitting(pip)
        shown = context.unseen[pip] + view.unseen_copies(tile(pip, pip))
        halves, points = halves + shown, points + shown * pip
    blanks = view.unseen_copies(tile(0, 0))
    points += blanks * context.blank + (context.unseen[0] - blanks) * context.blank_half
    for kind in range(KINDS):
        context.unseen_words[kind] = 0
    for place in range(len(view.rules.count)):
        copies = view.unseen_copies(Word.SKIP + place)
        context.unseen_words[context.kinds[place]] += copies
        words, points = words + copies, points + copies * view.points(Word.SKIP + place)
    context.unseen[A_WILD] = context.unseen_words[WILD_KIND]
    context.unseen[A_WORD] = words - context.unseen[A_WILD]
    context.hidden = halves // 2 + words
    context.mean_points = points / max(context.hidden, 1) / context.unit


def guess_the_usual(context: Record, view: View) -> None:
    """Guess at once what every board asks about, which is quicker than one at a time."""
    lanes = 1 << A_WILD | 1 << A_WORD | 1 << context.now.ends[MEXICAN]
    for seat in range(1, context.players):
        lanes |= 1 << context.now.ends[seat]
    while lanes:
        guess(context, view, first_bit(lanes))
        lanes &= lanes - 1


def guess(context: Record, view: View, lane: int) -> None:
    """Who might hold a number, a Wild or another word. Each is as likely to be in any place that
    could have it, the boneyard included."""
    context.guessed |= 1 << lane
    wanted = Word.WILD if lane == A_WILD else context.plain_word if lane == A_WORD else lane
    places = view.boneyard + 1e-3
    for seat in range(1, context.players):
        context.share[lane, seat] = view.could_hold(seat, wanted)
        places += context.share[lane, seat]
    each = 1 / places
    for seat in range(1, context.players):
        context.share[lane, seat] *= each
        context.holds_none[lane, seat] = power(1 - context.share[lane, seat], context.unseen[lane])
