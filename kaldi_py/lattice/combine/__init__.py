"""One lattice from several, or from a lattice and a transducer."""
