"""Changes to one lattice that need no determinization."""
