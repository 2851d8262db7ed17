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


class ModelRefused(UsageError):
    """The hub answered, and will not give a model. `remedies` has the options that go on, each with what it takes."""

    def __init__(self, cause: str, remedies: dict[str, str] | None = None) -> None:
        super().__init__(cause, remedies)
        self.cause, self.remedies = cause, remedies or {}

    def __str__(self) -> str:
        ways = "; or ".join(f"`{option}` for {meaning}" for option, meaning in self.remedies.items())
        return f"{self.cause}. Pass {ways}" if ways else self.cause


class ModelUnavailable(UsageError):
    """A model that is not in the user's folder, or that the hub could not be asked for."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause}. {self.advice}"


class UnexpectedError(HemicycleError):
    """A fault in Hemicycle or a library, in a worker. The engine saves its traceback, and adds where to the message."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message, traceback)
        self.message, self.traceback = message, traceback

    def __str__(self) -> str:
        return self.message
