"""One stored game, rebuilt on the engine and told in words or drawn on a page."""
