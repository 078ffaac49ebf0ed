"""Cached steps, the runner that calls them, and the stores of vectors and scores."""
