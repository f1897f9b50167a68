"""The one exception that users see without a traceback."""


class InputError(Exception):
    """A fault in the user's config or data. The message names the file, the line, the cause and the fix."""
