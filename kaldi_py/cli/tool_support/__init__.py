"""What several of the tools with Kaldi's names share."""
