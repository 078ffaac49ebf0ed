"""The language table, and what it drives: cleaning, folding, sentences and numbers."""
