"""Training translators, and the rounds in which they translate for each other."""
