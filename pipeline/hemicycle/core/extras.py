"""Saying how to install an extra."""

from hemicycle.errors import UsageError

# As in pyproject.toml. The installed metadata would not do: in a checkout it is as old as the last install.
EXTRAS = {
    "ray": ["ray[default]>=2.61,<2.62"],
    "dask": ["dask[distributed]>=2025.4,<2027"],
    "captions": ["rapidocr>=3.10,<3.11"],
    "transcribe": ["faster-whisper>=1.2,<1.3", "safetensors>=0.4"],
    "plots": ["matplotlib>=3.9"],
}


def missing_extra(what: str, extra: str) -> UsageError:
    """The command names the extra's own packages, so it works however Hemicycle was installed."""
    packages = " ".join(f'"{requirement}"' for requirement in EXTRAS[extra])
    return UsageError(f"{what} needs an extra, `{extra}`. To add it, run: pip install {packages}")
