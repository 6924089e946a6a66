"""The chain, its states, results and errors, and the machinery that kernels share."""
