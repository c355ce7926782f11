"""What can happen in a round, as the turn log and a seat's history name it."""

ACTION_NAMES = ("hunt", "open", "place", "word", "draw", "mark", "pass", "skipped")
