"""The files of a lang or graph directory, and the transition model."""
