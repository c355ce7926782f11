"""The one implementation of the rules, and nothing else: small kernels over one struct."""
