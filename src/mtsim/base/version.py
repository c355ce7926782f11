"""The version, which stored runs record."""

__version__ = "0.1.0"
