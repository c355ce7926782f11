"""How `timing` groups positions: by things that any player at the table can see."""

#: A round's stages, by the smallest hand at the table.
STAGES = ("early", "middle", "late")
ANY_STAGE = "any"
EARLY_TILES, MIDDLE_TILES = 6, 3
#: One choice in this many is played out, by stage. Late ones are rare, and quick to finish.
SAMPLING = (24, 8, 1)

#: Whom a word is aimed at: the strategy's own pick, and then three rules of thumb.
TARGETS = ("chosen", "next", "fewest", "leader")


def stage_of(smallest_hand: int) -> int:
    """A place in STAGES."""
    return (smallest_hand < EARLY_TILES) + (smallest_hand < MIDDLE_TILES)
