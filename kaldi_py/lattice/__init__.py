"""The lattice type with its weights and topology, and below it the algorithms by subject."""
