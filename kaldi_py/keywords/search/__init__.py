"""Finds keywords in the lattices of a decode, and measures how well."""
