"""One module per Kaldi tool, named after it. `kaldi_py.cli.tool` says what each declares."""
