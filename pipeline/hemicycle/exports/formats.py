"""The formats that hold one session in one file. Each takes its labelled turns and its duration."""

import html
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from hemicycle.archive.labels import one_word
from hemicycle.core.intervals import Interval
from hemicycle.exports.tabular import csv_bytes, json_rows


class Format(NamedTuple):
    extension: str
    encode: Callable[[pa.Table, float], bytes]


def _rttm(turns: pa.Table, _duration: float) -> bytes:
    return _lines(
        f"SPEAKER {one_word(turn['session'])} 1 {turn['start']:.3f} {turn['end'] - turn['start']:.3f} "
        f"<NA> <NA> {one_word(turn['label'])} <NA> <NA>"
        for turn in turns.to_pylist()
    )


def _vtt(turns: pa.Table, _duration: float) -> bytes:
    lines = ["WEBVTT"]
    for turn in turns.to_pylist():
        label = html.escape(turn["label"], quote=False)
        lines += ["", f"{_cue_time(turn['start'])} --> {_cue_time(turn['end'])}", f"<v {label}>{label}</v>"]
    return _lines(lines)


def _cue_time(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _textgrid(turns: pa.Table, duration: float) -> bytes:
    """Praat's long text format, with an interval tier for each label."""
    tiers: dict[str, list[Interval]] = {}
    for turn in turns.to_pylist():
        tiers.setdefault(turn["label"], []).append((turn["start"], turn["end"]))
    tiers = tiers or {"speech": []}  # a TextGrid has at least one tier
    duration = max([round(duration, 3), *turns["end"].to_pylist()])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *_extent(0, duration, depth=0)]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for tier, (label, spans) in enumerate(tiers.items(), 1):
        text = label.replace('"', '""')
        intervals = list(_intervals(spans, duration))
        lines += [f"    item [{tier}]:", '        class = "IntervalTier"', f'        name = "{text}"']
        lines += [*_extent(0, duration, depth=2), f"        intervals: size = {len(intervals)}"]
        for number, (start, end, spoken) in enumerate(intervals, 1):
            lines += [f"        intervals [{number}]:", *_extent(start, end, depth=3)]
            lines.append(f'            text = "{text if spoken else ""}"')
    return _lines(lines)


def _extent(start: float, end: float, depth: int) -> list[str]:
    return [f"{'    ' * depth}xmin = {start:.3f}", f"{'    ' * depth}xmax = {end:.3f}"]


def _intervals(spans: list[Interval], duration: float) -> Iterator[tuple[float, float, bool]]:
    """A tier covers the recording without gap or overlap, though two speakers merged into one person may overlap."""
    reached = 0.0
    for start, end in spans:
        if start > reached:
            yield reached, start, False
            reached = start
        if end > reached:
            yield reached, end, True
            reached = end
    if duration > reached:
        yield reached, duration, False


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


FORMATS = {
    "rttm": Format("rttm", _rttm),
    "vtt": Format("vtt", _vtt),
    "textgrid": Format("TextGrid", _textgrid),
    "csv": Format("csv", lambda turns, _: csv_bytes(turns)),
    "jsonl": Format("jsonl", lambda turns, _: b"".join(row + b"\n" for row in json_rows(turns))),
}
