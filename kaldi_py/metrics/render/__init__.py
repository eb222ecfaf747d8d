"""Error rates and comparisons as they are shown on a terminal."""
