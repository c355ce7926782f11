"""What each word is worth, and what players do with it."""
