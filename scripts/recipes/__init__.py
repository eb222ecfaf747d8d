"""The parts of compare_recipes.py: what to run, where to run it, and what a script calls."""
