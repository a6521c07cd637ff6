"""The error that a user can mend."""


class InputError(ValueError):
    """A bad file, option or config value. It is shown as one line, without a traceback."""
