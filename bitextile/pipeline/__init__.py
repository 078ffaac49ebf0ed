"""Sequences of tasks with their caching: what commands, flows and Python programs call."""
