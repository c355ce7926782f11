"""From the name of a strategy to a class that any worker can run, and its identity."""
