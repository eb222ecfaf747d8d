"""New decode directories from old ones: rescoring and system combination."""
