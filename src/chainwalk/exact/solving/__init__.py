"""The one linear solver behind every exact answer. `passage` is its front."""
