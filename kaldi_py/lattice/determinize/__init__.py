"""Determinization and minimization."""
