"""The one kind of failure that is shown to a user as a message instead of a traceback."""


class UmoreError(Exception):
    """Says what was wrong, where, and what to do next."""
