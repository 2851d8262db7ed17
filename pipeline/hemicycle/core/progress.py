"""How a run tells its caller where it is."""

import logging
import time

from hemicycle.core.wording import clock

log = logging.getLogger("hemicycle")

_QUIET_SECONDS = 10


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
