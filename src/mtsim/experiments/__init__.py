"""A module or folder for each command that plays games or makes a strategy, named for it."""
