"""A version in the form that a trainer wants."""
