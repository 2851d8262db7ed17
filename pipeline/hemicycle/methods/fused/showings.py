"""Which face is shown during whose speech, and whether its lips fit that speech."""

from dataclasses import dataclass

import numpy as np

from hemicycle.face import speaking
from hemicycle.face.tables import LAGS
from hemicycle.face.tracks import Film
from hemicycle.grouping import means
from hemicycle.rows import Array, Rows, coinciding
from hemicycle.voice.pieces import Pieces

_UNWATCHED = -2.0  # the log odds lost by a face whose lips were not seen during that speech
_WATCHED_SECONDS = 0.8  # lips seen for less count only in part
_CROSSTALK = 0.2  # the weight of speech that another voice covers
_TRACK_PULL = 0.3  # in sightings: the say of a track's mean look in each of its showings


@dataclass(frozen=True, eq=False)
class Showings(Rows):
    """One row for each track and each speaker who is heard during it."""

    track: Array
    speaker: Array
    heard: Array  # seconds of that speech
    odds: Array  # log odds that this face is the one speaking, judged without knowing whose it is
    look: Array


@dataclass(frozen=True, eq=False)
class Meetings:
    """One entry for each piece and each showing that share some time."""

    piece: Array
    showing: Array
    seconds: Array


class Screen:
    """A session's picture laid against its pieces. All of this holds whatever the pieces' labels are."""

    def __init__(self, film: Film, pieces: Pieces, looks: Array) -> None:
        """`looks` places each sighting in the space where faces are compared."""
        self.film, self.pieces = film, pieces
        self.lag = speaking.session_lag(film.lips)
        self._prior = speaking.prior(film)
        self._track_looks = means(film.sighting_track, looks)
        self._counted_looks = np.c_[np.ones(len(looks)), looks]
        lips, rate = film.lips, (film.lips.steps / film.lips.seconds)[:, None]
        timing = rate * lips.sync.reshape(-1, len(LAGS))
        self._lip_measures = np.c_[np.ones(len(lips)), lips.motion, lips.stir, rate, timing]
        self._with_tracks = self._clear_speech(film.tracks)
        self._with_lips = self._clear_speech(film.lips)
        self._with_sightings = self._clear_speech(Rows(film.sightings.start - 0.5, film.sightings.end + 0.5))

    def showings(self, labels: Array) -> tuple[Showings, Meetings]:
        track, piece, seconds = self._with_tracks
        width = labels.max() + 1
        keys, showing = np.unique(track * width + labels[piece], return_inverse=True)

        def pooled(tracks: Array, met: tuple[Array, Array, Array], values: Array) -> Array:
            """For each showing, the sum of its rows' values, each times the seconds that it shares."""
            row, piece, seconds = met
            wanted = tracks[row] * width + labels[piece]
            known = np.isin(wanted, keys)
            total = np.zeros((len(keys), values.shape[1]))
            np.add.at(total, np.searchsorted(keys, wanted[known]), values[row[known]] * seconds[known, None])
            return total

        totals = pooled(self.film.lips_track, self._with_lips, self._lip_measures) + 1e-6
        watched, motion, stir, steps = totals[:, :4].T
        trust = np.minimum(watched / _WATCHED_SECONDS, 1)
        odds = (
            self._prior[keys // width]
            + trust * speaking.from_motion(motion / watched, stir / watched)
            + (1 - trust) * _UNWATCHED
            + speaking.from_timing(totals[:, 4:] / steps[:, None], steps, self.lag)
        )
        seen = pooled(self.film.sighting_track, self._with_sightings, self._counted_looks)
        look = (seen[:, 1:] + _TRACK_PULL * self._track_looks[keys // width]) / (seen[:, :1] + _TRACK_PULL)
        tracks = self.film.tracks[keys // width]
        odds = _one_at_a_time(odds, tracks, keys % width)
        heard = np.bincount(showing, seconds)
        found = Showings(tracks.start, tracks.end, keys // width, keys % width, heard, odds, look.astype(np.float32))
        return found, Meetings(piece, showing, seconds)

    def _clear_speech(self, rows: Rows) -> tuple[Array, Array, Array]:
        row, piece, seconds = coinciding(rows, self.pieces)
        return row, piece, seconds * (self.pieces.heard / self.pieces.seconds).clip(_CROSSTALK, 1)[piece]


def _one_at_a_time(odds: Array, tracks: Rows, speaker: Array) -> Array:
    """Faces that are on screen together compete for each voice."""
    apart = speaker * (tracks.end.max(initial=0) + 1.0)  # gives each speaker a time line of their own
    spans = Rows(tracks.start + apart, tracks.end + apart)
    row, rival, seconds = coinciding(spans, spans)
    rivalry = np.exp(odds[rival]) * (seconds / spans.seconds[row] > 0.5) * (rival != row)
    return odds - np.log1p(np.bincount(row, rivalry, len(odds)))
