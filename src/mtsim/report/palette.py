"""Colours and markers. A strategy's depend only on its place in the list of entrants."""

# Okabe and Ito's colours, then the most distinct of Paul Tol's muted ones. Both sets are made for
# colour-blind readers, but no twelve colours are all far apart, so each has a marker of its own.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#332288", "#999933", "#882255", "#44aa99", "#aa4499", "#117733"),
)
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*", "h", "d")

INK, SOFT_INK, RULE, BAND = "#1c2430", "#5a6472", "#dfe3e8", "#f3f5f7"
#: For whatever is about the game, and not about one strategy.
NEUTRAL, PALE_NEUTRAL = "#46546a", "#b9c2cf"


def colour_of(place: int) -> str:
    return _COLOURS[place % len(_COLOURS)]


def marker_of(place: int) -> str:
    return _MARKERS[place % len(_MARKERS)]
