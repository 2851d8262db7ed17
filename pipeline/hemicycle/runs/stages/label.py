"""Label: project, cluster, fuse and smooth one session."""

from dataclasses import replace

import numpy as np

from hemicycle.core.labelling import NOBODY, Labelling, bridge
from hemicycle.runs.stages.job import Job


def label(version: int, job: Job) -> Labelling:
    """A task: the session's labelling from its stored features, with this version of the projections."""
    projections = job.store.read_projections(version) if job.settings.projection else {}
    return tidied(job.method.label_within_bounds(job.store.read_features(job.entry), projections), job)


def tidied(found: Labelling, job: Job) -> Labelling:
    """With its turns inside the recording, in whole milliseconds, bridged and numbered."""
    turns = replace(
        found.turns,
        start=found.turns.start.clip(0).round(3),
        end=found.turns.end.clip(max=job.entry.recording.duration).round(3),
    )
    return numbered(replace(found, turns=bridge(turns[turns.seconds > 0])))


def numbered(found: Labelling) -> Labelling:
    """Speakers as 1, 2, 3... in the order that they first speak. Those without a turn are dropped."""
    number = {old: new for new, old in enumerate(dict.fromkeys(found.turns.speaker.tolist()), 1)}

    def renumbered(speakers: np.ndarray) -> np.ndarray:
        return np.array([number.get(old, NOBODY) for old in speakers.tolist()], int)

    def rekeyed(values: dict) -> dict:
        return {new: values[old] for old, new in number.items() if old in values}

    return replace(
        found,
        turns=replace(found.turns, speaker=renumbered(found.turns.speaker)),
        tracks=found.tracks and replace(found.tracks, speaker=renumbered(found.tracks.speaker)),
        points=found.points and replace(found.points, speaker=renumbered(found.points.speaker)),
        voiceprints=rekeyed(found.voiceprints),
        faceprints=rekeyed(found.faceprints),
        thumbnails=rekeyed(found.thumbnails),
    )
