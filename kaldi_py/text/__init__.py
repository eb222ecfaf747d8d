"""Transcripts, their words and the units that are counted."""
