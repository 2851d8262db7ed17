"""A recording's outline: whether its loudness rises or falls, ten times a second, and checksums of its sound.

It tells where two files hold the same sound, in any format and under any method. It has no spectrum, pitch or level, so
it describes nobody's voice, and it is kept for forgotten speech too.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from hemicycle.core.intervals import Interval, Intervals, united
from hemicycle.core.rows import Array
from hemicycle.core.time_maps import UNCHANGED, TimeMap
from hemicycle.media.recording import SAMPLE_RATE

STEP = 0.1  # seconds
_GRADES = (-5.0, -1.5, 1.5, 5.0)  # the changes in dB that part five grades, from -2 to 2
# A step scores 1 if both outlines go the same way. Unrelated speech clashes more often than it does that.
_CLASH = -2.5  # grades that differ by two or more
_BREAK = 10.0  # the fall in score that ends a shared stretch: about a second of other sound
_LEAST_SCORE, _LEAST_SHIFTED_SCORE = 25.0, 50.0  # of a shared stretch; every shift is one more chance of a coincidence
_MOST_SHIFTS = 16
_LONGEST_GAP = 3.0  # seconds of mismatch that are overlooked between two shared stretches, or at either end
_MARGIN_STEPS = 3  # by which a shared stretch is widened, as its ends are found only roughly
_FEWEST_EDGES, _EDGES_AGREEING = 12, 0.85


@dataclass(frozen=True, eq=False)
class Outline:
    changes: Array  # (steps,) int8 grades
    checksums: dict[Interval, int]  # of the samples of each chunk

    @staticmethod
    def of(samples: Array, span: Interval) -> "Outline":
        """Of one chunk of mono sound at 16 kHz. Each step compares the 0.2 s after its start with the 0.2 s before."""
        width = round(STEP * SAMPLE_RATE)
        frames = samples[: len(samples) // width * width].reshape(-1, width)
        power = np.einsum("ij,ij->i", frames, frames) / width
        level = 10 * np.log10(power[:-1] + power[1:] + 1e-8)
        changes = np.zeros(len(power), np.int8)
        changes[2:-1] = np.digitize(level[2:] - level[:-2], _GRADES) - 2
        return Outline(changes, {span: zlib.crc32(np.ascontiguousarray(samples).data)})

    @staticmethod
    def join(chunks: "list[Outline]") -> "Outline":
        """Chunks may overlap, and where one is missing the outline is flat."""
        placed = [(round(start / STEP), one.changes) for one in chunks for start, _ in one.checksums]
        changes = np.zeros(max(first + len(own) for first, own in placed), np.int8)
        for first, own in placed:
            changes[first : first + len(own)] = own
        return Outline(changes, {span: value for one in chunks for span, value in one.checksums.items()})

    def is_exactly(self, other: "Outline") -> bool:
        """Whether every chunk that both have holds the very same samples."""
        shared = self.checksums.keys() & other.checksums.keys()
        return bool(shared) and all(self.checksums[span] == other.checksums[span] for span in shared)

    @property
    def is_telling(self) -> bool:
        """Whether it holds enough to show that another recording differs."""
        return int(np.count_nonzero(self.changes)) >= 2 * _LEAST_SCORE

    def share_within(self, spans: Intervals) -> float:
        """The share of its changes that lie in these times. Silence counts for nothing."""
        inside = sum(np.count_nonzero(self.changes[max(round(a / STEP), 0) : round(b / STEP)]) for a, b in spans)
        return int(inside) / max(int(np.count_nonzero(self.changes)), 1)


def same_sound(old: Outline, new: Outline) -> TimeMap:
    """Where the new recording has the old one's sound: at the same times, or shifted by cuts and insertions."""
    if old.checksums == new.checksums:
        return UNCHANGED
    before, after = old.changes.astype(np.float32), new.changes.astype(np.float32)
    found: TimeMap = []
    unexplained = np.ones(len(after), bool)
    # A codec's delay can lie between two steps, so the first try is the best of the nearest three.
    shift = max((0, 1, -1), key=lambda shift: _scores(before, after, shift).sum())
    for attempt in range(_MOST_SHIFTS):
        scores, first = _scores(before, after, shift), max(shift, 0)  # `first` counts the new recording's steps
        scores[(scores > 0) & ~unexplained[first : first + len(scores)]] = 0
        stretches = _stretches(scores, _LEAST_SHIFTED_SCORE if attempt else _LEAST_SCORE)
        for start, end in stretches:
            unexplained[first + start : first + end] = False
            since = start - _MARGIN_STEPS if start * STEP > _LONGEST_GAP else 0
            until = end + _MARGIN_STEPS if (len(scores) - end) * STEP > _LONGEST_GAP else len(scores)
            found.append((_seconds(first - shift + since), _seconds(first - shift + until), _seconds(shift)))
        if (attempt and not stretches) or not (after * unexplained).any():
            break
        shift = _best_shift(before, after * unexplained)
    found = _bridged(found)
    if len(found) == 1 and found[0][::2] == (0, 0) and found[0][1] > STEP * max(len(before), len(after)) - 1:
        return UNCHANGED
    return found


def fits_turns(outline: Outline, turns: Intervals) -> bool:
    """For a recording that left no outline: whether this sound rises as its turns began, and falls as they ended."""
    edges = [(round(time / STEP), way) for span in united(turns) for time, way in zip(span, (1, -1), strict=True)]
    sums = [way * int(outline.changes[max(at - 2, 0) : at + 3].sum()) for at, way in edges if at < len(outline.changes)]
    return len(sums) >= _FEWEST_EDGES and bool(np.mean(np.array(sums) > 1) >= _EDGES_AGREEING)


def _scores(before: Array, after: Array, shift: int) -> Array:
    """For each step that both have, once `shift` is added to the old times."""
    own, other = before[max(-shift, 0) :], after[max(shift, 0) :]
    own, other = own[: len(other)], other[: len(own)]
    return (own * other > 0) + _CLASH * (np.abs(own - other) >= 2)


def _bridged(pieces: TimeMap) -> TimeMap:
    """In order, with neighbours of nearly one shift joined across short gaps, which a poor codec causes."""
    joined: TimeMap = []
    for start, end, shift in sorted(pieces):
        if joined and start - joined[-1][1] < _LONGEST_GAP and abs(shift - joined[-1][2]) < 1.5 * STEP:
            joined[-1] = joined[-1][0], max(end, joined[-1][1]), joined[-1][2]
        else:
            joined.append((start, end, shift))
    return joined


def _best_shift(before: Array, after: Array) -> int:
    """The steps to add to old times at which the two correlate best."""
    size = 1 << (len(before) + len(after)).bit_length()
    best = int(np.fft.irfft(np.fft.rfft(after, size) * np.fft.rfft(before, size).conj(), size).argmax())
    return best if best < len(after) else best - size


def _stretches(scores: Array, least: float) -> list[tuple[int, int]]:
    """The longest runs that gain at least `least`, and within which the sum never falls by `_BREAK`."""
    found, start, end, total, peak = [], 0, 0, 0.0, 0.0
    for index, score in enumerate([*scores.tolist(), -np.inf], 1):
        total += score
        if total >= peak:
            peak, end = total, index
        elif total < 0 or total <= peak - _BREAK:
            found += [(start, end)] * (peak >= least)
            start, total, peak = index, 0.0, 0.0
    return found


def _seconds(steps: int) -> float:
    return round(steps * STEP, 1)
