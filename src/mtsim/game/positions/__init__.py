"""A position as a person types it: reading it, completing it and playing it out."""
