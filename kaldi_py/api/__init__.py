"""The public Python interface. Its names are reached as attributes of `kaldi_py`."""
