"""`states` and `decisions`: the tables that the engine rebuilds from a turn log."""
