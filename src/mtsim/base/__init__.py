"""What everything else builds on: errors, messages, limits, signals and typed files."""
