"""To and from the neighbours: OpenFst, HTK, NumPy training code and Graphviz."""
