"""One module per command of our own. `kaldi_py.cli.command` says what each declares."""
