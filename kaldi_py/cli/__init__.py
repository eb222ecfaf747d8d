"""Option parsing, dispatch and the thin command-line programs."""
