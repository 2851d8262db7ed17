"""Errors for files of an archive that are lost or unreadable. Each names the file, and the way out."""

from hemicycle.core.storage import Location
from hemicycle.errors import UsageError

_RESTORE = "Restore it from a backup; nothing was changed"
REBUILD = "`hemicycle run --out ARCHIVE` rebuilds it"


class Damaged(UsageError):
    def __init__(self, file: Location, cause: object, remedy: str = _RESTORE) -> None:
        super().__init__(f"{file} is damaged: {str(cause).rstrip('.')}. {remedy}")

    def __reduce__(self) -> tuple:
        return UsageError, self.args  # so that it can come back from a worker


class Missing(UsageError):
    def __init__(self, file: Location, content: str, remedy: str = _RESTORE) -> None:
        super().__init__(f"{file} is missing. {content}. {remedy}")

    def __reduce__(self) -> tuple:
        return UsageError, self.args
