"""What Ieum raises."""


class Error(Exception):
    """A job failed."""


class InputError(Error, ValueError):
    """A table, text, linker or argument cannot be used. The message says where and why."""


class FileError(Error, OSError):
    """A file cannot be opened or written."""
