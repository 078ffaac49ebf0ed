"""Training, using and judging translators, and back-translation."""
