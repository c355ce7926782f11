"""The built-in strategies, one a file. They use the public API alone.

Each file's VERSION rises whenever a seed would give a different game. It is what `resume` compares.
"""
