"""The day that a recording's name states."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR, _GAP = r"(?P<year>(?:19|20)\d\d)", r"[-_., ]"
_MONTH = rf"(?<![^\W\d_])(?P<month>{'|'.join(_MONTHS)})(?:r?uary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_PATTERNS = [
    rf"{_YEAR}(?P<gap>{_GAP})(?P<month>\d\d?)(?P=gap){_DAY}",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:(?:[01]\d|2[0-3])(?:[0-5]\d){{1,2}})?",  # a time of day may follow
    rf"{_DAY}{_GAP}*{_MONTH}{_GAP}*{_YEAR}",
    rf"{_MONTH}{_GAP}*{_DAY}{_GAP}+{_YEAR}",
    rf"{_YEAR}{_GAP}*{_MONTH}{_GAP}*{_DAY}",
    rf"(?P<day>\d\d?)(?P<gap>[-_. ])(?P<month>\d\d?)(?P=gap){_YEAR}",
]
_FORMS = [re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE) for pattern in _PATTERNS]
_YEAR_LAST = _FORMS[-1]  # in numbers, whose day and month may come in either order


def date_in(name: str) -> date | None:
    """The first date, such as 2024-05-25, 20240525, 25.05.2024, 05-25-2024 or 25 May 2024.

    Dots are written day first. 05-06-2024 could be either of two days and gives None, as does 25-05-2024-10-12.
    """
    matches = (match for form in _FORMS for match in form.finditer(name) if any(_readings(match)))
    dated = sorted(matches, key=re.Match.start)
    for match in dated:
        days, shares_its_year = list(_readings(match)), sum(one.span("year") == match.span("year") for one in dated) > 1
        if match.re is _YEAR_LAST and shares_its_year:
            return None
        if len(set(days)) == 1 or match["gap"] == ".":
            return days[0]
    return None


def _readings(match: re.Match[str]) -> Iterator[date]:
    month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.index(match["month"].casefold()) + 1
    for first, second in [(month, int(match["day"])), (int(match["day"]), month)][: 2 if match.re is _YEAR_LAST else 1]:
        with suppress(ValueError):
            yield date(int(match["year"]), first, second)
