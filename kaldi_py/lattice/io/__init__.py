"""Lattices as table values, in binary and in text."""
