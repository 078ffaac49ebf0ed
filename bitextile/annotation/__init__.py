"""Choosing batches for annotators, and recording their answers."""
