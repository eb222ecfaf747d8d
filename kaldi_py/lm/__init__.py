"""Language models, and rescoring lattices with them."""
