"""The opponents that a strategy is measured against."""

from mtsim.strategy.loading.entrants import Entrant, resolve_all
from mtsim.tournament.match.setup import Strategies, repeated

DEFAULT_OPPONENT = "planner"


def opponents(against: Strategies | None, seats: int) -> tuple[Entrant, ...]:
    """Entrants for the other seats. A short list repeats.

    With a longer one each game draws its table at random, so the strategy measured sits some out.
    """
    return repeated(resolve_all(against or DEFAULT_OPPONENT), seats - 1)
