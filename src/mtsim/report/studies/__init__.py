"""The figures and findings of a sweep or a timing study."""
