"""Aligning hypotheses with references, counting errors, and their uncertainty."""
