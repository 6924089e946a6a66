"""The walk engine, and the estimators that count its visits."""
