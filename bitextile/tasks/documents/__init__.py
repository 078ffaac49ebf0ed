"""Documents that translate each other, and their sentences in order."""
