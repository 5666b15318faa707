"""The one kind of error that users see without a traceback."""


class UserError(Exception):
    """A failure that the user can mend. The message names the cause and the cure."""
