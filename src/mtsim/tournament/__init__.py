"""Playing many games: seating, workers, chunks, failures and resuming."""
