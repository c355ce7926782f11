"""When, and on whom, each word is best played."""
