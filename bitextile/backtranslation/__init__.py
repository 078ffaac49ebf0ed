"""Training translators, and iterative back-translation. Start reading at rounds.py."""
