"""Times, counts and lists as messages spell them."""

from collections.abc import Sequence

_NAMES_SHOWN = 5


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
