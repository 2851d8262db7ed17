"""From timed speeches to who is who: which speakers to name, and which stretches are someone else's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from hemicycle.core.intervals import Interval
from hemicycle.core.labelling import NOBODY
from hemicycle.identity.sources.records.record import RecordedSpeech
from hemicycle.identity.sources.records.timing import HeardWords, TimedSpeech

_FEWEST_VOTES = 3  # words that agree with the record
_LEADING_SHARE = 0.75  # of a speaker's votes, for one name
_REPORTED_SHARE = 0.5  # of a speaker's words that lie in that person's speeches
_REPORTED_SHARE_OF_MAIN = 0.1  # the same, for the speaker who has most of that person's votes
_FEWEST_TO_MOVE = 8  # words that agree, for a stretch to be taken from its speaker
_FEWEST_AT_EDGE = 2  # the same, where it begins or ends a speech that goes on in the right voice


def orator(speech: RecordedSpeech) -> str:
    return speech.official_id or speech.name


def named_speakers(speeches: Sequence[TimedSpeech], words: HeardWords) -> dict[int, RecordedSpeech]:
    """For each speaker whom the record clearly names, the speech of theirs with most votes.

    A speaker who is mostly unreported, and has a few words of someone else's speech by mistake, is not named.
    """
    votes: dict[int, Counter[int]] = defaultdict(Counter)  # by speaker, and by position in `speeches`
    inside: Counter[tuple[int, str]] = Counter()
    totals: Counter[str] = Counter()
    for number, one in enumerate(speeches):
        for speaker, count in Counter(words.speaker[one.matched].tolist()).items():
            votes[speaker][number] = count
        spoken = words.speaker[np.searchsorted(words.start, one.start) : np.searchsorted(words.start, one.end)]
        inside.update((speaker, orator(one.speech)) for speaker in spoken.tolist())
        totals[orator(one.speech)] += len(one.matched)
    said, named = Counter(words.speaker.tolist()), {}
    for speaker, own in votes.items():
        by_orator: Counter[str] = Counter()
        for number, count in own.items():
            by_orator[orator(speeches[number].speech)] += count
        [(who, count)] = by_orator.most_common(1)
        needed = _REPORTED_SHARE_OF_MAIN if 2 * count > totals[who] else _REPORTED_SHARE
        is_clear = count >= max(_FEWEST_VOTES, _LEADING_SHARE * own.total())
        if who and speaker != NOBODY and is_clear and inside[speaker, who] >= needed * said[speaker]:
            theirs = (speeches[number].speech for number, _ in own.most_common())
            named[speaker] = next(speech for speech in theirs if orator(speech) == who)
    return named


def misplaced(
    speeches: Sequence[TimedSpeech], words: HeardWords, named: Mapping[int, RecordedSpeech]
) -> Iterator[tuple[int, Interval, RecordedSpeech]]:
    """Stretches in which a speaker says someone else's speech.

    Either two voices were taken for one, or a change of speaker was placed a few words early or late.
    """
    orators = {speaker: orator(speech) for speaker, speech in named.items()}
    for one in (one for one in speeches if one.speech.name):
        first, after = np.searchsorted(words.start, [one.start, one.end])
        edges = [first, *(first + 1 + np.flatnonzero(np.diff(words.speaker[first:after]))), after]
        runs = [(int(words.speaker[low]), low, high) for low, high in pairwise(edges) if low < high]
        is_own = [orators.get(speaker) == orator(one.speech) for speaker, _, _ in runs]
        for at, (speaker, low, high) in enumerate(runs):
            matched = one.matched[slice(*np.searchsorted(one.matched, [low, high]))]
            if speaker == NOBODY or is_own[at]:
                continue
            if len(matched) >= _FEWEST_TO_MOVE:
                yield speaker, (float(words.start[low]), float(words.end[high - 1])), one.speech
            elif len(matched) >= _FEWEST_AT_EDGE and len(runs) > 1:
                if at == 0 and is_own[1] and high - matched[0] <= 2 * len(matched):
                    yield speaker, (float(words.start[matched[0]]), float(words.end[high - 1])), one.speech
                elif at == len(runs) - 1 and is_own[-2] and matched[-1] + 1 - low <= 2 * len(matched):
                    yield speaker, (float(words.start[low]), float(words.end[matched[-1]])), one.speech
