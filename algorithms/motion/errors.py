"""The one exception that is shown to users."""


class UserError(Exception):
    """The input cannot be used. The message names the cause and says what to do."""
