"""Measuring pairs, and deciding from the measures."""
