"""The one error that users are meant to read."""


class InputError(Exception):
    """A mistake that the user can fix. The message says where, what, and what to do."""
