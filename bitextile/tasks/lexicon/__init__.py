"""Bilingual lexicons, induced from pairs."""
