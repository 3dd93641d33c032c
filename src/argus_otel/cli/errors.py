"""What the commands refuse."""


class BadInput(Exception):
    """A file, flag or request cannot be used. The message names the cause and never quotes the data."""


class Busy(Exception):
    """A receiver has no room for a request now. The sender should try again."""
