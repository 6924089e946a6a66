"""The findings that `chainwalk analyze` shows."""
