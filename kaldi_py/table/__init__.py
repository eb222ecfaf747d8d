"""Kaldi tables: specifiers, pipes, gzip, archives, scripts and simple value formats."""
