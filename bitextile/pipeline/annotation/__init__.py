"""Choosing work for annotators, recording it, and bringing it into the corpus."""
