"""Mixing channels into one without letting them cancel."""

import numpy as np

from hemicycle.core.rows import Array

OPPOSED = -0.5  # the correlation below which a channel counts as inverted; separate microphones stay well above it


def downmix(channels: Array) -> Array:
    """(channels, seconds, samples) -> (seconds, samples). Polarity is judged for each second by itself.

    Two or more channels are added at half gain, so speech that only one of six holds is not made faint.
    """
    mix = channels[0]
    for channel in channels[1:]:
        scale = np.sqrt(np.vecdot(mix, mix)) * np.sqrt(np.vecdot(channel, channel))
        inverted = np.vecdot(mix, channel) < OPPOSED * scale
        mix = mix + (np.where(inverted[:, None], -channel, channel) if inverted.any() else channel)
    return mix if len(channels) == 1 else mix / 2
