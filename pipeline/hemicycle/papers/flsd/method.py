"""Sarafianos, Giannakopoulos and Petridis: FLsD on voices and on faces, then fusion. See docs/papers.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from hemicycle.core.flsd import Projection, Scatter, solve
from hemicycle.core.labelling import NOBODY, Labelling, Points, Turns
from hemicycle.core.rows import Array, Features, Rows, touches
from hemicycle.core.settings import FlsdSettings, Settings
from hemicycle.interfaces.extractor import Extractor
from hemicycle.interfaces.method import FaceClustering, FaceTrial, Method
from hemicycle.papers.extractors import LevelExtractor
from hemicycle.papers.flsd import faces, voices
from hemicycle.papers.flsd.clustering import candidate_counts
from hemicycle.papers.flsd.decisions import Decisions, agreement, fused, voices_of_faces
from hemicycle.papers.flsd.extractors import CepstraExtractor, DominantFaceExtractor
from hemicycle.papers.flsd.faces import DominantFaces, FaceClusters
from hemicycle.papers.flsd.voices import Cepstra, Textures
from hemicycle.papers.flsd.weight import cluster_weight
from hemicycle.papers.levels import Levels
from hemicycle.papers.vision.seen_faces import by_shot, thumbnails_of, tracks_of
from hemicycle.papers.vision.watching import Changes, find_shots, shot_of

_AFTER_THREADING = (
    "most_speakers",
    "face_reduction",
    "face_dimensions",
    "lip_threshold",
    "cluster_weight",
    "core_fusion",
)
_VOICE_SHRINKAGE = 1e-4  # only matters in a clip with fewer windows than dimensions
_PLOTTED_EVERY = 20  # windows


class FlsdMethod(Method, FaceClustering):
    filters_modality = True

    def space(self, modality: str) -> str:
        return str(CepstraExtractor.version if modality == "voice" else DominantFaceExtractor.version)

    @property
    def uses_archive_projection(self) -> bool:
        return self.settings.projection and self.settings.flsd.scope == "archive"

    def extractors(self) -> Sequence[Extractor]:
        return [LevelExtractor(), CepstraExtractor(), DominantFaceExtractor(self.settings.flsd.frame_rate)]

    def thread_settings(self) -> Settings:
        flsd = structs.replace(self.settings.flsd, **{name: getattr(FlsdSettings(), name) for name in _AFTER_THREADING})
        return structs.replace(self.settings, speakers=None, flsd=flsd)

    def thread(self, features: Features) -> dict[str, Scatter]:
        """The voice scatter is stored whatever the scope, because linking measures voiceprints against it."""
        return _Session(features, self.settings).scatters(with_faces=self.settings.flsd.scope == "archive")

    def fit(self, scatters: Mapping[str, Scatter]) -> dict[str, Projection]:
        return {
            modality: faces.reduction(scatter, self.settings.flsd)
            if modality == "face"
            else solve(scatter, self.settings.flsd.voice_dimensions, _VOICE_SHRINKAGE)
            for modality, scatter in scatters.items()
        }

    def label(self, features: Features, projections: Mapping[str, Projection]) -> Labelling:
        session = _Session(features, self.settings)
        if self.settings.projection and self.settings.flsd.scope == "session":
            projections = self.fit(session.scatters())
        counts = candidate_counts(self.settings.speakers, self.settings.flsd.most_speakers)

        def project(modality: str, vectors: Array) -> Array:
            return projections[modality](vectors) if modality in projections else vectors

        audio = points = None
        if session.textures:
            points = project("voice", session.textures.vector)
            audio = voices.decide(session.textures, points, counts)

        if session.faces and session.shots:
            seen = project("face", session.faces.vectors(self.settings.flsd))
            clusters = faces.cluster_faces(seen, shot_of(session.faces, session.shots), len(session.shots), counts)
            final, labelling = _with_faces(session, session.faces, session.shots, clusters, audio)
        else:
            final, labelling = audio, Labelling(audio.turns() if audio else Turns.empty(), session.shots)

        if final is None or points is None or session.textures is None:
            return labelling
        plane = np.pad(points, ((0, 0), (0, 1)))[:, :2]
        return replace(
            labelling,
            points=Points(final.start, final.end, plane, final.label)[::_PLOTTED_EVERY],
            voiceprints={
                int(who): session.textures.vector[final.label == who].mean(0) for who in np.unique(final.label)
            },
        )

    def shots_with_faces(self, features: Features, shown: Turns) -> Turns:
        return shown[touches(shown, _instants(features[DominantFaces]))] if DominantFaces in features else shown[:0]

    def cluster_faces(self, features: Features, truth: Turns, true_threads: bool) -> FaceTrial:
        """As in section 6.2 of the paper."""
        settings, shots, found = self.settings, find_shots(features[Changes]), features[DominantFaces]
        found = found[touches(_instants(found), truth)]
        vectors, shot = found.vectors(settings.flsd), shot_of(found, shots)
        if settings.projection:
            threads = truth.speaker[shot_of(found, truth).clip(0)] if true_threads else shot
            vectors = faces.reduction(Scatter.of(vectors, threads), settings.flsd)(vectors)
        counts = candidate_counts(settings.speakers, settings.flsd.most_speakers)
        clusters = faces.cluster_faces(vectors, shot, len(shots), counts)
        turns = Turns(shots.start, shots.end, clusters.label, clusters.probability.max(1))[np.unique(shot)]
        return FaceTrial(turns, {"face_clusters": clusters.count, "face_spread_ratio": clusters.spread_ratio})


def _instants(found: Rows) -> Rows:
    return Rows(found.start, found.start + 1e-3)


class _Session:
    """The features that `settings.modality` allows. What is absent is None or empty."""

    def __init__(self, features: Features, settings: Settings) -> None:
        self.settings = settings.flsd
        heard = settings.modality != "video" and Levels in features
        seen = settings.modality != "audio" and Changes in features
        self.textures: Textures | None = voices.texture_windows(features[Cepstra], features[Levels]) if heard else None
        self.frames = features[Changes] if seen else None
        self.shots = find_shots(self.frames) if self.frames else None
        self.faces = features[DominantFaces] if seen and DominantFaces in features else None

    def scatters(self, with_faces: bool = True) -> dict[str, Scatter]:
        scatters = {}
        if self.textures:
            scatters["voice"] = self._voice_scatter(self.textures)
        if with_faces and self.faces and self.shots:
            scatters["face"] = Scatter.of(self.faces.vectors(self.settings), shot_of(self.faces, self.shots))
        return scatters

    def _voice_scatter(self, textures: Textures) -> Scatter:
        if self.shots and self.settings.pre_fusion:
            scatter = voices.shot_thread_scatter(textures, self.shots)
            if scatter.threads > self.settings.voice_dimensions:  # fewer, as from a fixed camera, span too few axes
                return scatter
        return voices.fixed_thread_scatter(textures, self.settings.thread_seconds)


def _with_faces(
    session: _Session, found: DominantFaces, shots: Rows, clusters: FaceClusters, audio: Decisions | None
) -> tuple[Decisions | None, Labelling]:
    settings = session.settings
    shot = shot_of(found, shots)
    moving = faces.moving_lips(found, shot, settings.lip_threshold)
    weight = settings.cluster_weight
    if weight is None:
        weight = cluster_weight(clusters.count, clusters.spread_ratio)

    final, speaker_of = audio, np.full(clusters.count, NOBODY)
    if moving.any() and audio:
        video = faces.decide(audio, found[moving], shot[moving], clusters)
        speaker_of = voices_of_faces(agreement(video, audio))
        final = fused(video, audio, speaker_of, weight) if settings.core_fusion else audio
    elif moving.any() and session.textures is None and session.frames:
        final, speaker_of = (
            faces.decide(session.frames, found[moving], shot[moving], clusters),
            np.arange(clusters.count),
        )

    turns = final.turns() if final else Turns.empty()
    members = by_shot(shot)
    groups = [found[rows] for rows in members]
    speaker = speaker_of[clusters.label[np.unique(shot)]]
    speaker[~np.isin(speaker, turns.speaker)] = NOBODY
    tracks = tracks_of(groups, np.array([moving[rows].mean() > 0.5 for rows in members]), speaker)
    metrics = {"face_clusters": clusters.count, "face_spread_ratio": clusters.spread_ratio, "cluster_weight": weight}
    return final, Labelling(turns, shots, tracks, thumbnails=thumbnails_of(groups, speaker), metrics=metrics)
