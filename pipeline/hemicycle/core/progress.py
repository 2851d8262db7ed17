"""How a run tells its caller where it is."""

import logging
import time
from collections.abc import Sequence

log = logging.getLogger("hemicycle")

_QUIET_SECONDS = 10
_NAMES_SHOWN = 5


class Progress:
    """Plain log lines. A terminal overrides these with bars."""

    def begin(self, stage: str, total: float) -> None:
        """Start a stage, whose `advance`s will add up to `total`."""
        self._stage, self._total, self._done = stage, total, 0.0
        self._began = self._reported = time.monotonic()
        log.info("%s", stage)

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        now = time.monotonic()
        if now - self._reported >= _QUIET_SECONDS and 0 < self._done < self._total:
            self._reported = now
            left = (now - self._began) * (self._total / self._done - 1)
            log.info("%s: %.0f%%, about %s left", self._stage, 100 * self._done / self._total, clock(left))


def clock(seconds: float) -> str:
    """Rounded to whole seconds: 0:01:15."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def precise_clock(seconds: float) -> str:
    """Like `clock`, with the fraction of a second if there is one: 0:01:15.25."""
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{clock(whole)}.{thousandths:03}".rstrip("0").rstrip(".") if thousandths else clock(whole)


def counted(count: int, noun: str) -> str:
    """Such as "1 session" or "1,200 sessions"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str]) -> str:
    """The first few, and a count of the rest. A name may hold a comma."""
    rest = [f"and {len(names) - _NAMES_SHOWN:,} more"] if len(names) > _NAMES_SHOWN else []
    return "; ".join([*names[:_NAMES_SHOWN], *rest])
