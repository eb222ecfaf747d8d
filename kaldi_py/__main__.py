"""`python -m kaldi_py`, the same as `kaldi-py`."""

from kaldi_py.cli.main import main

main()
