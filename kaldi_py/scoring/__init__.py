"""The job of a recipe's score.sh: the grid and its result files."""
