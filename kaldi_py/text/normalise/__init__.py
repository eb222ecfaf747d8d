"""Rewriting text so that differences in spelling are not counted as errors."""
