"""Playing a run into its folder: starting it, resuming it, and playing a game of it again."""
