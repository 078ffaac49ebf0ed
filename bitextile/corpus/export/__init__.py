"""Exporting a version for a trainer. Rows go from selection.py through stream.py to writing.py."""
