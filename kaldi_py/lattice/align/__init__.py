"""Cutting a lattice's arcs at word and phone boundaries."""
