"""Plumbing: errors, messages, limits, signals, and reading what people type."""

__version__ = "0.1.0"
