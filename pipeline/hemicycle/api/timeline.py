"""A timeline of turns as a picture, for notebooks."""

import math
from collections.abc import Mapping, Sequence

from hemicycle.core.wording import clock

_WIDTH, _LEFT, _RIGHT, _LANE, _AXIS = 800, 90, 70, 22, 24  # pixels
_MOST_LANES = 20  # the rest share the last
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_MOST_TICKS = 8


def timeline_svg(turns: Sequence[tuple[float, float, int]], seconds: Mapping[int, float], duration: float) -> str:
    """One lane for each speaker, with their total time. A turn is (start, end, speaker)."""
    ranked = sorted(seconds, key=lambda speaker: -seconds[speaker])
    shown = sorted(ranked if len(ranked) <= _MOST_LANES else ranked[: _MOST_LANES - 1])
    lanes = [(f"Speaker {speaker}", seconds[speaker]) for speaker in shown]
    if rest := ranked[len(shown) :]:
        lanes.append((f"{len(rest)} others", sum(seconds[speaker] for speaker in rest)))
    lane_of = {speaker: lane for lane, speaker in enumerate(shown)}
    scale, bottom = (_WIDTH - _LEFT - _RIGHT) / duration, _LANE * len(lanes) + 4

    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    step = next((step for step in _TICK_SECONDS if duration / step <= _MOST_TICKS), _TICK_SECONDS[-1])
    for time in range(0, math.floor(duration) + 1, step):
        x = _LEFT + time * scale
        shapes.append(f'<path d="M{x:.1f} 4V{bottom}" stroke="#ddd"/>')
        shapes.append(f'<text x="{x:.1f}" y="{bottom + 15}" text-anchor="middle">{clock(time)}</text>')
    for lane, (label, total) in enumerate(lanes):
        y = _LANE * lane + 19
        shapes.append(f'<text x="6" y="{y}">{label}</text>')
        shapes.append(f'<text x="{_WIDTH - 6}" y="{y}" text-anchor="end">{clock(total)}</text>')
    for start, end, speaker in turns:
        lane = lane_of.get(speaker, len(shown))
        place = f'x="{_LEFT + start * scale:.1f}" y="{_LANE * lane + 7}" width="{max((end - start) * scale, 0.5):.1f}"'
        shapes.append(f'<rect {place} height="{_LANE - 6}" fill="hsl({(210 + lane * 137) % 360},50%,45%)"/>')
    size = f'width="{_WIDTH}" height="{bottom + _AXIS}" viewBox="0 0 {_WIDTH} {bottom + _AXIS}"'
    style = 'font-family="sans-serif" font-size="12" fill="#333"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{"".join(shapes)}</svg>'
