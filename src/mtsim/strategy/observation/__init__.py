"""What a seat knows or guesses, as kernels that views of both kinds share."""
