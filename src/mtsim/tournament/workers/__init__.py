"""Spreading games over processes, or over a Dask cluster."""
