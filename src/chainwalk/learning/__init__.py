"""Learn chains from data, and infer hidden ones."""
