"""The file formats of references and hypotheses."""
