"""Choosing the sentences that are most worth translating."""
