"""The errors that a user can act on. Each message names the thing at fault and the cause."""


class HemicycleError(Exception):
    """Shown as one message, without a traceback."""


class UsageError(HemicycleError):
    """The request cannot be carried out as it stands."""


class BadInput(HemicycleError):
    """A recording that will fail again until it changes."""


class TransientError(HemicycleError):
    """A lost connection, a full disk or the like: the next run tries again."""


class StorageFault(TransientError, OSError):
    """Storage that cannot be reached or written. It would fail every input alike, so it ends the run."""
