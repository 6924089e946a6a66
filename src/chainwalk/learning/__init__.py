"""Learn chains from data."""
