"""A version, as a trainer wants it."""
