"""The one implementation of the rules: small kernels over one struct, compiled by Numba."""
