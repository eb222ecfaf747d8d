"""Choosing the utterances of a data directory that are fit for training."""
