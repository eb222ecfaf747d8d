"""A report as terminal text, JSON and a page."""
