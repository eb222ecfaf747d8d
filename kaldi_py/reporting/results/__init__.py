"""Systems side by side: two in detail, or all of an experiment in a table."""
