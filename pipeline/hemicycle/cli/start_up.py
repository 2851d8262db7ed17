"""Keeping short commands short."""

import sys


class _WithoutPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_arrow_from_pandas() -> None:
    """Have Arrow take pandas for missing, for the rest of the process. Other code can still import it.

    Arrow imports pandas, if it is installed, at its first conversion. That takes as long as a short command, and none
    needs it. The Python entry points leave Arrow as it is, since their callers do.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, finder := _WithoutPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
