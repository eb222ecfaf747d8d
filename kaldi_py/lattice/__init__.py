"""The lattice type, its formats, and one algorithm per module."""
