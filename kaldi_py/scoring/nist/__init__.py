"""Scores a decode the NIST way: a CTM for each cell, against the STM of its data."""
