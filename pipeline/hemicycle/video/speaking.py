"""The log odds that a face is the one speaking: from its place in the picture, its mouth, and its mouth's timing."""

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.video.boxes import overlap
from hemicycle.video.tables import LAGS, Lips
from hemicycle.video.tracks import TrackedVideo

_INSET = -5.0  # a face that stays in its place through cut after cut is mostly an interpreter's
_INSET_SHOTS = 4
_INSET_OVERLAP = 0.7
_INSET_HEIGHT = 0.25  # larger faces are the subject of the picture, wherever they are
_INSET_ASIDE = 0.25  # from the middle, where every camera puts its subject

# Mouths at rest measure under 0.02 face heights a second, and speaking ones over 0.04.
_MOVING, _MOTION_SLOPE = 0.027, 4.0
_LEAST_OVER_STIR = 1.3  # a mouth that moves no more than the eyes do shows only noise, or a turning head
_STILL, _LIVELY = -7.0, 1.0  # the most that motion can say either way: people who chat move their mouths too

# How well a speaker's mouth keeps time with the sound, at 12 frames a second. Some show none, as behind a hand.
_CORRELATIONS, _SHARES = np.array([0.0, 0.3, 0.55]), np.array([0.08, 0.42, 0.5])
_CHANCE_SPREAD = 1.05  # of the correlation times the root of the steps, when lips and sound are unrelated
_USUAL_LAG = 0.05  # lips move a little before they are heard
_LAG_SPREAD = 0.09  # between the cameras and links of one session
_UNLIKELY = -1.0  # log odds under which a mouth is not worth more watching
_OUT_OF_STEP_ODDS = 4.0  # the evidence needed to believe that a whole session is out of step


def prior(video: TrackedVideo) -> Array:
    """Each track's log odds of speaking from its place alone: 0, or far less for an inset."""
    return np.where(_insets(video), _INSET, 0.0)


def from_motion(motion: Array, stir: Array) -> Array:
    """Log odds of speaking for these columns of `Lips`: the mouth's motion, over that of rest or of the eyes."""
    rest = np.maximum(_MOVING, _LEAST_OVER_STIR * np.minimum(stir, 2 * _MOVING))
    return (_MOTION_SLOPE * np.log(np.maximum(motion, 1e-6) / rest)).clip(_STILL, _LIVELY)


def may_speak(motion: Array | float, stir: Array | float) -> bool:
    """Whether any of these mouths moves enough that good timing could show it to be the speaker's."""
    return bool((from_motion(np.asarray(motion), np.asarray(stir)) > _UNLIKELY).any())


def from_timing(sync: Array, steps: Array, lag: float) -> Array:
    """For (n, lags) correlations, each over so many steps, in a session with this lag."""
    return np.log(_likelihood_ratios(sync, steps) @ _lag_shares(np.array([lag]))[0])


def in_doubt(lips: Lips, sure: float) -> bool:
    """Whether the likeliest of these faces may be speaking, with log odds that are still under `sure`."""
    if not len(lips):
        return False
    shares = (np.unique(lips.face)[:, None] == lips.face) * lips.steps
    steps = shares.sum(1)
    motion, stir, sync = ((shares / steps[:, None]) @ values for values in (lips.motion, lips.stir, lips.sync))
    return _UNLIKELY < (from_motion(motion, stir) + from_timing(sync, steps, _USUAL_LAG)).max() < sure


def session_lag(lips: Lips) -> float:
    """Seconds by which the sound follows the lips."""
    moving = lips[lips.motion > _MOVING]
    if not len(moving):
        return _USUAL_LAG
    lags = np.r_[_USUAL_LAG, LAGS]
    support = np.log1p(_likelihood_ratios(moving.sync, moving.steps) @ _lag_shares(lags).T).sum(0)
    support[0] += _OUT_OF_STEP_ODDS
    return float(lags[support.argmax()])


def _likelihood_ratios(sync: Array, steps: Array) -> Array:
    """(n, lags): of a speaker's mouth at that lag, against an unrelated one."""
    weight = steps[:, None] / _CHANCE_SPREAD**2
    return np.exp((weight[..., None] * _CORRELATIONS * (sync[..., None] - _CORRELATIONS / 2)).clip(max=50)) @ _SHARES


def _lag_shares(centres: Array) -> Array:
    shares = np.exp(-0.5 * ((LAGS - centres[:, None]) / _LAG_SPREAD) ** 2)
    return shares / shares.sum(1, keepdims=True)


def _insets(video: TrackedVideo) -> Array:
    """Which tracks belong to a run of small faces at one place near the side, in consecutive shots."""
    tracks = video.tracks
    aside = np.abs(tracks.box[:, 0] + tracks.box[:, 2] / 2 - 0.5) > _INSET_ASIDE
    small = np.flatnonzero(aside & (tracks.box[:, 3] < _INSET_HEIGHT))
    run = np.arange(len(tracks))
    by_shot: dict[int, list[int]] = {}
    for track in small.tolist():
        shot = int(tracks.shot[track])
        before = by_shot.get(shot - 1, []) + by_shot.get(shot - 2, [])  # the detector may miss it in one short shot
        fit = overlap(tracks.box[[track]], tracks.box[before])[0]
        if fit.max(initial=0) > _INSET_OVERLAP:
            run[track] = run[before[(fit > _INSET_OVERLAP).argmax()]]
        by_shot.setdefault(shot, []).append(track)
    # Cutting to and fro between two cameras also brings a face back to its place, but only in every other shot.
    first, last = np.full(len(tracks), len(video.shots)), np.zeros(len(tracks), int)
    np.minimum.at(first, run, tracks.shot)
    np.maximum.at(last, run, tracks.shot)
    count = np.bincount(run, minlength=len(tracks))
    return ((count >= _INSET_SHOTS) & (count > 0.8 * (last - first + 1)))[run]
