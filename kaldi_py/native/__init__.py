"""What every kernel builds on: hashing, buffers, number formats and threads."""
