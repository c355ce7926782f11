"""The thin layer over Numba that the engine is written on. It knows nothing of dominoes."""
