"""People who may be one, for a user to judge: the near misses of linking, and of naming."""

import re
from collections.abc import Mapping

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from hemicycle.archive.reader import Archive
from hemicycle.core.names import name_words
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.linking.calibration import similarity
from hemicycle.identity.linking.voiceprints import ArchiveVoices

_RISK = 0.2  # that someone with no duplicate is paired with a stranger
_RISK_IN_ONE_SESSION = 0.01  # the same for two whom the labelling of a session has told apart
_BLOCK = 1000  # people compared with all the others at once

Pairs = set[tuple[int, int]]
"""Of people, the lower id first."""


def alike_in_voice(archive: Archive) -> Pairs:
    """Each person with the one who sounds most like them, if few strangers would sound as alike."""
    voices = ArchiveVoices(archive)
    calibration = voices.calibrated()
    groups = {person: group for person, group in voices.people(read_log(archive).roster).items() if group.weight}
    if not calibration or len(groups) < 2:
        return set()
    people, means = list(groups), np.array([group.mean for group in groups.values()])
    threshold, stricter = (calibration.threshold(risk / len(people)) for risk in (_RISK, _RISK_IN_ONE_SESSION))
    heard_in = archive.table("speakers").group_by("person").aggregate([("session", "distinct")]).to_pylist()
    sessions, pairs = {row["person"]: set(row["session_distinct"]) for row in heard_in}, Pairs()
    for first in range(0, len(people), _BLOCK):
        scores = similarity(means[first : first + _BLOCK], means)
        np.fill_diagonal(scores[:, first:], -np.inf)
        for row in np.flatnonzero(scores.max(1) >= threshold):
            one, other = people[first + row], people[scores[row].argmax()]
            if scores[row].max() >= stricter or sessions.get(one, set()).isdisjoint(sessions.get(other, ())):
                pairs.add((min(one, other), max(one, other)))
    return pairs


def alike_in_name(names: Mapping[int, str]) -> Pairs:
    """Those whose names differ by one slip at most, apart from accents, titles and order. Numbers must be equal."""
    people, words = list(names), [" ".join(sorted(name_words(name))) for name in names.values()]
    near = np.triu(cdist(words, words, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8) <= 1, 1)
    numbers = [re.findall(r"\d+", text) for text in words]
    return {
        (min(people[one], people[other]), max(people[one], people[other]))
        for one, other in np.argwhere(near)
        if numbers[one] == numbers[other]
    }
