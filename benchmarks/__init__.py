"""Time chainwalk beside its peers: ``python -m benchmarks --help``."""
