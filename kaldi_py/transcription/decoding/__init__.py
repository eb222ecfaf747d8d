"""From lattices to words with their times and posteriors."""
