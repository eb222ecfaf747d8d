"""Kaldi's scoring and lattice tools in Python."""

__version__ = "0.1.0"
