from kaldi_py.lattice.lattice cimport Lattice

cpdef remove_epsilons(Lattice lattice)
