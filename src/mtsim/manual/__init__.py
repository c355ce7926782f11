"""One game, stepped by hand."""
