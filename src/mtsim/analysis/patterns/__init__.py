"""The tables behind the figures of a report, each streamed from one level of the log."""
