"""Option parsing, dispatch and the thin command-line programs."""

from kaldi_py.cli import quick_imports

quick_imports.install()
