"""From the name of a strategy to code that any worker can run."""
