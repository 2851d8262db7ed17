"""The routes that serve sound and pictures. They take a session's id, and never a path."""

import io
from functools import lru_cache

from flask import Blueprint, Response, abort, send_file

from hemicycle.archive.sound import entry_of, unchanged_recording
from hemicycle.errors import BadInput, TransientError
from hemicycle.media import playback
from hemicycle.media.recording import Recording
from hemicycle.report.review.snapshot import Snapshots, version_of
from hemicycle.report.voices import clip_spans, encoded_clips

_SEGMENTS_KEPT = 64  # about half a megabyte each


def playing_routes(snapshots: Snapshots) -> Blueprint:
    routes = Blueprint("playing", __name__)
    kept_segment = lru_cache(_SEGMENTS_KEPT)(playback.segment)

    @lru_cache(_SEGMENTS_KEPT)
    def checked_recording(session: str, _catalog_version: str) -> Recording:
        return check_recording(session)

    def check_recording(session: str) -> Recording:
        snapshot = snapshots.current()
        return unchanged_recording(entry_of(snapshot.archive, snapshot.session(session).id))

    @routes.get("/streams/<session>.json")
    def stream(session: str) -> dict[str, object]:
        recording = check_recording(session)
        return {
            "type": playback.media_type(recording),
            "duration": recording.duration,
            "seconds": playback.SEGMENT_SECONDS,
            "count": playback.segment_count(recording),
        }

    @routes.get("/streams/<session>/<int:number>.mp4")
    def segment(session: str, number: int) -> Response:
        recording = checked_recording(session, version_of(snapshots.root, "state/catalog"))
        if number >= playback.segment_count(recording):
            abort(404, "The recording ends before that")
        return Response(kept_segment(recording, number), mimetype="video/mp4")

    @routes.get("/voices/<session>/<int:speaker>.mp3")
    def voice(session: str, speaker: int) -> Response:
        snapshot = snapshots.current()
        stored = snapshot.session(session)
        entry = entry_of(snapshot.archive, session)
        span = clip_spans(stored, entry).get(speaker) or abort(404, "That speaker has no clip")
        return send_file(io.BytesIO(encoded_clips(entry, [span])), "audio/mpeg")

    @routes.get("/faces/<session>/<int:speaker>.jpg")
    def face(session: str, speaker: int) -> Response:
        rows = snapshots.current().session(session).table("private/thumbnails").drop_null()
        faces = dict(zip(rows["speaker"].to_pylist(), rows["jpeg"], strict=True))
        if speaker not in faces:
            abort(404, "That speaker has no face")
        return Response(faces[speaker].as_py(), mimetype="image/jpeg")

    @routes.errorhandler(BadInput)
    @routes.errorhandler(TransientError)
    def unplayable(error: Exception) -> Response:
        return Response(f"The recording cannot be played: {error}", 502, mimetype="text/plain")

    return routes
