"""Who is speaking, by sound alone (sections 3 and 5.2)."""

from dataclasses import dataclass

import numpy as np

from hemicycle.audio.spectrum import filterbank, mfcc
from hemicycle.core.flsd import Scatter
from hemicycle.core.rows import Array, Rows, touches
from hemicycle.papers.flsd.clustering import best_count, even_sample, gustafson_kessel, nearest
from hemicycle.papers.flsd.decisions import Decisions, smoothed
from hemicycle.papers.levels import BLOCK_FRAMES, BLOCK_SECONDS, FRAME_SECONDS, Levels, speech_fragments

TEXTURE_SECONDS = 1.0
_BANDS, _COEFFICIENTS = 40, 39
_PAUSE_SECONDS = 0.3
_NEIGHBOURS = 15


@dataclass(frozen=True, eq=False)
class Cepstra(Rows):
    """Blocks of frames. Texture windows are put together from these, so that they can cross chunks."""

    stored_as = "cepstra"

    moments: Array  # (n, 2 * coefficients): the mean of each MFCC, then the mean of its square


@dataclass(frozen=True, eq=False)
class Textures(Rows):
    """Each block of speech, described by the texture window around it."""

    vector: Array  # (n, 2 * coefficients): means, then variances


def measure_cepstra(samples: Array, blocks: Rows) -> Cepstra:
    frames = mfcc(filterbank(samples, _BANDS, FRAME_SECONDS, FRAME_SECONDS), _COEFFICIENTS)
    grouped = frames[: len(blocks) * BLOCK_FRAMES].reshape(len(blocks), BLOCK_FRAMES, _COEFFICIENTS)
    return Cepstra(blocks.start, blocks.end, np.c_[grouped.mean(1), (grouped**2).mean(1)])


def texture_windows(cepstra: Cepstra, levels: Levels) -> Textures:
    """A window holds the speech within half a second either side."""
    speech = cepstra[touches(cepstra, speech_fragments(levels, _PAUSE_SECONDS))]
    reach = (TEXTURE_SECONDS + BLOCK_SECONDS) / 2
    first, last = np.searchsorted(speech.start, [speech.start - reach, speech.start + reach - BLOCK_SECONDS])
    sums = np.cumsum(np.pad(speech.moments, ((1, 0), (0, 0))), 0, dtype=np.float64)
    means, squares = np.hsplit((sums[last] - sums[first]) / (last - first)[:, None], 2)
    return Textures(speech.start, speech.end, np.c_[means, squares - means**2])


def fixed_thread_scatter(textures: Textures, thread_seconds: float) -> Scatter:
    return Scatter.of(textures.vector, (textures.start + BLOCK_SECONDS / 2) // thread_seconds)


def shot_thread_scatter(textures: Textures, shots: Rows) -> Scatter:
    """Pre-fusion: each shot is a thread, and windows that reach across a cut are left out."""
    cuts = shots.start[1:]
    clear = textures[~touches(textures, Rows(cuts - TEXTURE_SECONDS / 2, cuts + TEXTURE_SECONDS / 2))]
    return Scatter.of(clear.vector, np.searchsorted(cuts, clear.start))


def decide(steps: Rows, points: Array, counts: range) -> Decisions:
    """Cluster a sample of the projected windows, let it vote on every window as k nearest neighbours, and smooth."""
    sample = even_sample(len(points), counts)
    neighbours = nearest(points[sample], points, _NEIGHBOURS)

    def with_count(count: int) -> Decisions:
        votes = np.eye(count, dtype=np.float32)[gustafson_kessel(points[sample], count).argmax(1)]
        return smoothed(steps, sum(votes[column] for column in neighbours.T) / neighbours.shape[1])

    return with_count(best_count(points[sample], counts, lambda count: with_count(count).label[sample]))
