"""The figures and findings of a run."""
