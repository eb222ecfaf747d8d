"""Finding and counting paths: best, n-best, oracle, depth."""
