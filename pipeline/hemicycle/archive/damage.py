"""Errors for files of an archive that are lost or unreadable, and that nothing else can replace."""

from hemicycle.core.storage import Location
from hemicycle.errors import UsageError

_RESTORE = "Restore it from a backup; nothing was changed"


class Damaged(UsageError):
    def __init__(self, file: Location, cause: object, remedy: str = _RESTORE) -> None:
        super().__init__(f"{file} is damaged: {cause}. {remedy}")

    def __reduce__(self) -> tuple:
        return UsageError, self.args  # so that it can come back from a worker


class Missing(UsageError):
    def __init__(self, file: Location, content: str, remedy: str = _RESTORE) -> None:
        super().__init__(f"{file} is missing. {content}. {remedy}")

    def __reduce__(self) -> tuple:
        return UsageError, self.args
