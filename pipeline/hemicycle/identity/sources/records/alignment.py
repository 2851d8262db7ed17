"""Aligning two long sequences of terms in about linear time, by seeding and chaining as in genome alignment."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import LCSseq

from hemicycle.core.rows import Array

_SEED_TERMS = 3
_SEEDS_PER_TERM = 4  # bounds the work on repetitive text: the commonest phrases are left out
_NEAR_TERMS = 40  # seeds that are closer than this in both sequences support each other
_FEWEST_SEEDS = 3  # that support each other; fewer are chance
_STEM_LETTERS = 6  # a recogniser and an editor differ most in endings


def stem_hashes(terms: Sequence[str], length: int) -> Array:
    """A number for each run of so many terms. It holds within this process only."""
    single = np.array([hash(term[:_STEM_LETTERS]) for term in terms], np.int64)
    runs = np.zeros(max(len(terms) - length + 1, 0), np.int64)
    for offset in range(length):
        runs = runs * 1_000_003 + single[offset : offset + len(runs)]
    return runs


def aligned(heard: Sequence[str], written: Sequence[str]) -> Array:
    """(matches, 2): the positions of terms that agree, rising in both sequences."""
    chain = _supported(_longest_chain(_seeds(heard, written)))
    if not chain:
        return np.empty((0, 2), int)
    first, second = stem_hashes(heard, 1).tolist(), stem_hashes(written, 1).tolist()
    matches = []
    ends = [(-1, -1), *chain, (len(heard), len(written))]
    for (i, j), (next_i, next_j) in pairwise(ends):
        if next_i - i > 1 and next_j - j > 1:
            matches += _between(first, second, (i + 1, next_i), (j + 1, next_j))
        matches.append((next_i, next_j))
    return np.array(matches[:-1])


def _seeds(heard: Sequence[str], written: Sequence[str]) -> Array:
    """(seeds, 2): where the same run of terms starts in each."""
    first, second = stem_hashes(heard, _SEED_TERMS), stem_hashes(written, _SEED_TERMS)
    order = np.argsort(second, kind="stable")
    low = np.searchsorted(second[order], first)
    counts = np.searchsorted(second[order], first, "right") - low
    rarest = np.argsort(counts, kind="stable")
    counts[rarest[np.cumsum(counts[rarest]) > _SEEDS_PER_TERM * (len(first) + len(second))]] = 0
    i = np.repeat(np.arange(len(first)), counts)
    return np.c_[i, order[np.arange(len(i)) + np.repeat(low - np.cumsum(counts) + counts, counts)]]


def _longest_chain(seeds: Array) -> list[tuple[int, int]]:
    """The most seeds that rise in both sequences, by patience sorting."""
    i, j = seeds[np.lexsort((-seeds[:, 1], seeds[:, 0]))].T.tolist()
    tails: list[int] = []  # the lowest j that ends a chain of each length
    lasts, before = [-1], []  # the seed that ends it, after a sentinel; and each seed's predecessor
    for seed, position in enumerate(j):
        length = bisect_left(tails, position)
        before.append(lasts[length])
        if length == len(tails):
            tails.append(position)
            lasts.append(seed)
        elif position < tails[length]:
            tails[length], lasts[length + 1] = position, seed
    chain, seed = [], lasts[-1]
    while seed >= 0:
        chain.append((i[seed], j[seed]))
        seed = before[seed]
    return chain[::-1]


def _supported(chain: list[tuple[int, int]]) -> list[tuple[int, int]]:
    if not chain:
        return chain
    run = np.cumsum(np.r_[0, np.diff(chain, axis=0).max(1) > _NEAR_TERMS])
    return [seed for seed, size in zip(chain, np.bincount(run)[run].tolist(), strict=True) if size >= _FEWEST_SEEDS]


def _between(
    first: list[int], second: list[int], rows: tuple[int, int], columns: tuple[int, int]
) -> list[tuple[int, int]]:
    """The matches in a gap between seeds. In a wide gap, only those near its two corners are sought."""
    (top, bottom), (left, right) = rows, columns
    if max(bottom - top, right - left) <= _NEAR_TERMS:
        boxes = [(top, bottom, left, right)]
    else:
        reach = min(bottom - top, right - left, _NEAR_TERMS // 2)
        back = min(bottom - top - reach, right - left - reach, reach)
        if top == 0 or left == 0:  # the start of a sequence has no seed to go on from
            reach, back = 0, reach
        boxes = [(top, top + reach, left, left + reach), (bottom - back, bottom, right - back, right)]
    return [
        (top + block.a + step, left + block.b + step)
        for top, bottom, left, right in boxes
        for block in LCSseq.opcodes(first[top:bottom], second[left:right]).as_matching_blocks()
        for step in range(block.size)
    ]
