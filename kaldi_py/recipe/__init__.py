"""The directories of a Kaldi recipe, and writing results into them."""
