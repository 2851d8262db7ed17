"""Short meetings through random channels, with known answers. The seed picks people, words and channels."""

import wave
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import channels
from benchmarks.channels import Channel
from benchmarks.harness import MADE
from hemicycle.core.rows import Array
from hemicycle.media.recording import SAMPLE_RATE

_BLOCK = SAMPLE_RATE // 50
_QUICK = {"turns": 45, "seconds": (1, 3.5), "gaps": (0.05, 0.4)}


def rooms(seed: int) -> Path:
    """A folder of eight recordings with their RTTM files, built on first use."""
    return _built(f"rooms-{seed}", _rooms, np.random.default_rng([seed, 1]))


def exchanges(seed: int) -> Path:
    """The same for 24 recordings of two to four people, all in poor sound, and most of them in quick turns."""
    return _built(f"exchanges-{seed}", _exchanges, np.random.default_rng([seed, 7]))


def _built(name: str, build: Callable[[Path, np.random.Generator], None], rng: np.random.Generator) -> Path:
    if not (folder := MADE / name).exists():
        (draft := folder.with_suffix(".draft")).mkdir(parents=True, exist_ok=True)
        build(draft, rng)
        draft.rename(folder)
    return folder


def _rooms(folder: Path, rng: np.random.Generator) -> None:
    for kind in channels.KINDS[:3]:
        _meeting(folder / kind.__name__, rng, whole=kind(rng))
    _meeting(folder / "two_faults", rng, whole=_both(channels.tones(rng), channels.hall(rng)))
    own = [channels.any_channel(rng) for _ in range(7)]
    _meeting(folder / "own_channels", rng, each=lambda x, seat: channels.at_level(own[seat](x), -4 * seat))
    line = channels.link(rng)
    _meeting(folder / "link_at_times", rng, each=lambda x, _: line(x) if rng.random() < 0.35 else x)
    _meeting(folder / "quick_in_noise", rng, 2, whole=channels.noise(rng), **_QUICK)
    _meeting(folder / "quick_on_link", rng, 3, whole=channels.link(rng), **_QUICK)


def _exchanges(folder: Path, rng: np.random.Generator) -> None:
    for number, kind in enumerate([channels.link, channels.noise, channels.any_channel] * 8):
        pace = _QUICK if number < 15 else {"seconds": (2, 10), "gaps": (0.1, 0.8)}
        _meeting(folder / f"q{number:02}", rng, int(rng.integers(2, 5)), whole=kind(rng), **pace)


def _both(first: Channel, second: Channel) -> Channel:
    return lambda samples: second(first(samples))


def _meeting(
    path: Path,
    rng: np.random.Generator,
    speakers: int | None = None,
    whole: Channel = lambda samples: samples,
    each: Callable[[Array, int], Array] = lambda samples, seat: samples,
    turns: int = 16,
    seconds: tuple[float, float] = (3, 12),
    gaps: tuple[float, float] = (0.2, 0.9),
) -> None:
    """`each` changes one turn from one seat, and `whole` the finished recording."""
    present = rng.permutation(channels.people(at_length=True))[: speakers or rng.integers(3, 8)]
    parts, lines, seat = [np.zeros(SAMPLE_RATE)], [], 0
    used: Counter[str] = Counter()
    for _ in range(turns):
        seat = (seat + rng.integers(1, len(present))) % len(present)
        who = present[seat]
        left = np.roll(channels.clean_speech()[who], -used[who])
        begin, end = _phrase(left, rng.uniform(*seconds))
        used[who] += end
        start = sum(map(len, parts)) / SAMPLE_RATE
        lines.append(f"SPEAKER {path.name} 1 {start:.3f} {(end - begin) / SAMPLE_RATE:.3f} <NA> <NA> {who} <NA> <NA>\n")
        parts += [each(left[begin:end], seat), np.zeros(round(rng.uniform(*gaps) * SAMPLE_RATE))]
    sound = np.concatenate(parts)
    sound = whole(sound + rng.normal(0, 2e-4, len(sound)))
    with wave.open(str(path.with_suffix(".wav")), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((sound / np.abs(sound).max() * 32000).astype("<i2").tobytes())
    path.with_suffix(".rttm").write_text("".join(lines))


def _phrase(speech: Array, seconds: float) -> tuple[int, int]:
    """The first and last sample of about so many seconds, from an onset to the last sound before a dip."""
    power = (speech[: len(speech) // _BLOCK * _BLOCK].reshape(-1, _BLOCK) ** 2).mean(1)
    loud = np.flatnonzero(power > np.quantile(power, 0.9) / 50)
    near = loud[0] + round(seconds * SAMPLE_RATE / _BLOCK)
    dip = near - 10 + power[near - 10 : near + 10].argmin()
    return int(loud[0]) * _BLOCK, (int(loud[loud <= dip][-1]) + 1) * _BLOCK
