"""`python -m kaldi_py.lattice best-path ark:lat.1.gz`."""

from kaldi_py.cli.main import lattice_main

lattice_main()
