"""Posteriors of arcs, frames and words, and minimum Bayes risk decoding."""
