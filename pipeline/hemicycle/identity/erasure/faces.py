"""Finding a person's face in the stored features, also where no track was given to them."""

from collections.abc import Iterable, Iterator

import numpy as np

from hemicycle.archive.entry import Entry
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.intervals import Interval, Intervals, united
from hemicycle.core.rows import Array, Features
from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.decisions.sessions import FRAME_SECONDS
from hemicycle.identity.linking.faceprints import read_faceprints
from hemicycle.video.face_calibration import SFACE, distances
from hemicycle.video.tables import Detections, FaceEmbeddings


def recognised_times(archive: Archive, speakers: Iterable[Speaker]) -> dict[str, Intervals]:
    """For each session of these speakers, when a face like any of their faceprints is followed."""
    known, own = read_faceprints(archive), set(speakers)
    faceprints = np.array([known[speaker] for speaker in own & known.keys()])
    if not len(faceprints):
        return {}
    return {
        session: united(
            span for chunk in _chunks(archive, archive.catalog[session]) for span in _alike(chunk, faceprints)
        )
        for session in {session for session, _ in own}
    }


def _chunks(archive: Archive, entry: Entry) -> Iterator[Features]:
    store = FeatureStore(archive.root)
    for key in entry.keys.features.values():
        for span in set(entry.spans()).difference(store.missing_spans(entry, [key])):
            yield store.read_chunk(entry, key, span)


def _alike(chunk: Features, faceprints: Array) -> Iterator[Interval]:
    """Features that another face model made are passed over."""
    if FaceEmbeddings not in chunk or (rows := chunk[FaceEmbeddings]).embedding.shape[1:] != faceprints.shape[1:]:
        return
    is_alike = distances(rows.embedding.astype(np.float32), faceprints).min(1) < SFACE.same_person
    detections = chunk[Detections]
    for face in np.unique(rows.face[is_alike]):
        times = np.r_[detections.start[detections.face == face], rows.start[rows.face == face]]
        yield round(float(times.min()) - FRAME_SECONDS, 3), round(float(times.max()) + FRAME_SECONDS, 3)
