"""One exception for each exit code of `wm`."""


class Error(Exception):
    """Something that the caller can put right. Raised as it is for I/O, a ledger or a broker."""


class UsageError(Error, ValueError):
    """An argument is unknown, missing or malformed."""


class NotFoundError(Error, FileNotFoundError):
    """An input file or a ledger does not exist."""


class BadDataError(Error, ValueError):
    """A record cannot be read. The message names the source, row, field and value."""


class CheckFailedError(Error):
    """A check found a problem."""


BY_CODE = {1: Error, 2: UsageError, 3: NotFoundError, 4: BadDataError, 5: CheckFailedError}

for _error in BY_CODE.values():
    _error.__module__ = "wmark"
