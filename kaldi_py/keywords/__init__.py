"""Words and phrases in lattices: finding them, and favouring them."""
