"""The built-in strategies, one a file. They use the public API alone."""
