"""The resources that a task asks an engine for."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Needs:
    """What one task may use besides its one core: bytes of memory, and the seconds after which it counts as hung."""

    memory: int = 1 << 30
    seconds: float = 3600
    gpus: int = 0

    def then(self, other: "Needs") -> "Needs":
        """The needs of doing both, one after the other."""
        return Needs(max(self.memory, other.memory), self.seconds + other.seconds, max(self.gpus, other.gpus))

    @staticmethod
    def most(tasks: "Iterable[Needs]") -> "Needs":
        """Enough for any one of these tasks."""
        return Needs(*map(max, zip(*map(astuple, tasks), strict=True)))


USUAL_NEEDS = Needs()
