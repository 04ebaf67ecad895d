"""The one error that is shown to a host as it stands."""


class UserError(Exception):
    """Bad input or a refused request. The message names the cause and the fix."""
