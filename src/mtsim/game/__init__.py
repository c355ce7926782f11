"""One game: stepped by hand, stepped through its log, or set up from a position."""
