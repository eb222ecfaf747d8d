"""Transcripts, edit distance, the scoring grid and Kaldi's result files."""
