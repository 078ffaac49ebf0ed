"""Versions and caches: the only code that writes inside a workspace."""
