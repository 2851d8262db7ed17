"""One piece of work, as it runs in a worker of any engine."""

import faulthandler
import os
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from time import perf_counter
from typing import Any, Generic, TypeVar

from hemicycle.core.needs import Needs
from hemicycle.errors import HemicycleError, TransientError, UnexpectedError

Value = TypeVar("Value")

# Threads would compete with the other workers, and would add floats in an order that depends on the machine.
SINGLE_THREADED = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"],
    "1",
) | {"MALLOC_ARENA_MAX": "1"}  # only in glibc's first arena can a library's own thread reuse large freed blocks


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    """A task's result or its error, and the seconds that it took in the worker."""

    result: Value | HemicycleError
    seconds: float = 0.0

    def unwrap(self) -> Value:
        if isinstance(self.result, HemicycleError):
            raise self.result
        return self.result


@dataclass(frozen=True, repr=False)  # schedulers log their tasks, and an item may hold a signed address
class Task(Generic[Value]):
    function: Callable[[Any], Value]
    item: object
    needs: Needs
    precondition: Callable[[], None] | None

    def __call__(self) -> Outcome[Value]:
        """Errors come back as values, so that no engine wraps or retries them in its own way."""
        # This watchdog needs no interpreter lock, so it also ends a worker that is stuck inside a decoder.
        faulthandler.dump_traceback_later(self.needs.seconds, exit=True, file=_nowhere())
        began = perf_counter()
        result: Value | HemicycleError
        try:
            if self.precondition:
                self.precondition()
            result = self.function(self.item)
        except HemicycleError as error:
            result = error
        except OSError as error:
            result = TransientError(str(error))
        except Exception as error:
            result = UnexpectedError(f"unexpected {type(error).__name__}: {error}", traceback.format_exc())
        finally:
            faulthandler.cancel_dump_traceback_later()
        return Outcome(result, perf_counter() - began)


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)
