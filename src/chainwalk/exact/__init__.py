"""Exact answers, by elimination or by iteration with a proven bound."""
