"""What two faceprints add to the similarity of two voices, by how far they are beyond strangers'."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from hemicycle.archive.moved import mostly_moved
from hemicycle.archive.reader import Archive
from hemicycle.core.rows import Array
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.linking.strangers import fisher_z, stranger_scores

_USUAL_STRANGERS = 0.1, 0.1  # SFace's median and deviation, in Fisher's z. An archive can only raise them
_QUARTILE = 0.6745  # of the standard normal distribution
# By how many deviations two faces are more alike than strangers', and the voice similarity that this is worth. One
# person's faces from two occasions are 3 to 8 apart, and from one camera 10 or more. Even those need voices that are
# more alike than strangers' mostly are, so that twins or a wrongly taken face join nobody.
_DEVIATIONS, _WORTH = (0.0, 1.5, 3.5, 9.0), (-0.2, 0.0, 0.0, 0.4)


def read_faceprints(archive: Archive) -> dict[tuple[str, int], Array]:
    """By session and speaker, those of the archive's present face model, unless corrections have moved the speaker."""
    if not archive.recipe or not archive.parts("private/faceprints"):
        return {}
    rows = archive.table("private/faceprints")
    rows = rows.filter(pc.equal(rows["space"], archive.recipe.method_with({}).space("face")))
    if not len(rows):
        return {}
    faceprints = pc.list_flatten(rows["faceprint"]).to_numpy().reshape(len(rows), -1)
    speakers = zip(rows["session"].to_pylist(), rows["speaker"].to_pylist(), strict=True)
    moved = mostly_moved(archive, read_log(archive).sessions())
    return {speaker: faceprint for speaker, faceprint in zip(speakers, faceprints, strict=True) if speaker not in moved}


@dataclass(frozen=True)
class FaceEvidence:
    width: int  # of a faceprint
    median: float = _USUAL_STRANGERS[0]
    deviation: float = _USUAL_STRANGERS[1]

    @staticmethod
    def of(faceprints: Mapping[tuple[str, int], Array]) -> "FaceEvidence":
        """Calibrated on the last of these sessions' speakers, as many as it takes."""
        width = len(next(iter(faceprints.values()), ()))
        sessions = defaultdict(list)
        for (session, _), faceprint in faceprints.items():
            sessions[session].append(faceprint)
        if not len(scores := stranger_scores(map(np.array, reversed(sessions.values())))):
            return FaceEvidence(width)
        median, upper = np.quantile(scores, (0.5, 0.75))
        return FaceEvidence(width, *np.maximum((median, (upper - median) / _QUARTILE), _USUAL_STRANGERS))

    def bonus(self, first: Array, second: Array) -> Array:
        """(n, m) to add to the voices' similarity, for rows of mean faceprints. A row of zeros is an unseen person."""
        seen, others = np.flatnonzero(first.any(1)), np.flatnonzero(second.any(1))
        bonus = np.zeros((len(first), len(second)), np.float32)
        deviations = (fisher_z(first[seen] @ second[others].T) - self.median) / self.deviation
        bonus[np.ix_(seen, others)] = np.interp(deviations, _DEVIATIONS, _WORTH)
        return bonus
