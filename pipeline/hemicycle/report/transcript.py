"""A session's words, for its page."""

import json
from itertools import pairwise

import pyarrow as pa

from hemicycle.archive.words import paragraphs
from hemicycle.core.terms import joined


def transcript_script(words: pa.Table) -> bytes:
    """A call of `Transcript.show`. It is a script because a page that was opened from disk cannot fetch data."""
    texts, starts = words["word"].to_pylist(), [round(start, 2) for start in words["start"].to_pylist()]
    rows = [(one.speaker, _spaced(texts[one.rows]), starts[one.rows]) for one in paragraphs(words)]
    return f"transcript.show({json.dumps(rows, separators=(',', ':'))});\n".encode()


def _spaced(words: list[str]) -> list[str]:
    """Each with the space that follows it, if its script has spaces."""
    return [joined(pair).removesuffix(pair[1]) for pair in pairwise(words)] + words[-1:]
