"""From what callers pass to what the commands' functions take."""

import operator
from collections.abc import Callable, Collection, Iterable
from datetime import date, datetime
from typing import SupportsIndex

from hemicycle.core.progress import Progress
from hemicycle.core.settings import plain
from hemicycle.core.spreadsheet.tables import seconds_in
from hemicycle.errors import UsageError

Day = date | str | None
Time = float | str
"""Seconds, or text such as "1:02:03"."""
Person = str | SupportsIndex
"""A name, an official id or a person's number."""
Sessions = str | Iterable[str]
ProgressCallback = Callable[[str, float], object]
"""Takes the stage's description, and how much of that stage is done, from 0 to 1."""


class _Reported(Progress):
    def __init__(self, callback: ProgressCallback) -> None:
        self._callback = callback

    def begin(self, stage: str, total: float) -> None:
        super().begin(stage, total)
        self._callback(stage, 0.0)

    def advance(self, amount: float = 1) -> None:
        super().advance(amount)
        self._callback(self._stage, min(round(self._done / self._total, 6), 1.0) if self._total else 1.0)


def progress_to(callback: ProgressCallback | None) -> Progress:
    return Progress() if callback is None else _Reported(callback)


def day_of(value: Day) -> date | None:
    value = plain(value)
    if not isinstance(value, str):
        return value.date() if isinstance(value, datetime) else value
    try:
        return date.fromisoformat(value)
    except ValueError as error:
        raise UsageError(f"{value!r} is not a day; write it like 2024-03-31") from error


def session_ids(sessions: Sessions) -> tuple[str, ...]:
    sessions = plain(sessions)
    return (sessions,) if isinstance(sessions, str) else tuple(map(str, sessions))


def whole(number: SupportsIndex | None) -> int | None:
    """NumPy's and Arrow's integers as Python's own."""
    return None if number is None else operator.index(number)


def check_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise UsageError(f"There is no {what} {given!r}; choose one of {', '.join(choices)}")


def seconds_of(time: Time) -> float:
    return seconds_in(str(time), "The time")


def text_of(person: Person) -> str:
    """As on the command line, so that a number that is one person's id and another's official id is refused."""
    person = plain(person)
    return person if isinstance(person, str) else str(whole(person))
