"""What links, codecs, rooms and noise do to speech, with parameters drawn at random, and clean speech to do it to."""

import subprocess
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from scipy.signal import fftconvolve

from benchmarks.harness import BENCH
from hemicycle.core.intervals import less, united
from hemicycle.core.rows import Array
from hemicycle.media.audio import read_stretches
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE

Channel = Callable[[Array], Array]

_RAW = ("-f", "f32le", "-ar", SAMPLE_RATE, "-ac", 1)
_CODECS = {  # encoder, container, and the choices of sample rate and bit rate
    "opus": ("libopus", "ogg", (8000, 12000, 16000), ("6k", "8k", "10k", "12k")),
    "amr": ("libopencore_amrnb", "amr", (8000,), ("4750", "7400", "12200")),
    "g723": ("g723_1", "g723_1", (8000,), ("6300",)),
    "mp3": ("libmp3lame", "mp3", (8000, 11025, 16000), ("8k", "16k")),
    "g726": ("g726", "wav", (8000,), ("16k", "24k")),
    "mulaw": ("pcm_mulaw", "wav", (8000,), ("64k",)),
}
_MOST_SECONDS = 120  # of each person


def link(rng: np.random.Generator) -> Channel:
    """A telephone or video link: a band-pass filter and a starved codec."""
    encoder, container, rates, bit_rates = _CODECS[str(rng.choice([*_CODECS, "opus", "opus"]))]
    low, high = rng.integers(100, 450), rng.integers(2800, 5000)
    coding = ("-ar", rng.choice(rates), "-c:a", encoder, "-b:a", rng.choice(bit_rates), "-f", container)

    def through(samples: Array) -> Array:
        band = ("-af", f"highpass={low},highpass={low},lowpass={high}")
        coded = _ffmpeg(np.float32(samples).tobytes(), *_RAW, "-i", "-", *band, *coding)
        decoded = np.frombuffer(_ffmpeg(coded, "-f", container, "-i", "-", *_RAW), np.float32)[: len(samples)]
        return at_level(np.pad(decoded, (0, len(samples) - len(decoded))))

    return through


def hall(rng: np.random.Generator) -> Channel:
    """Reverberation of 0.4 to 1.2 s, and in half of the halls a loudspeaker's muffled echo."""
    time = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    tail = rng.normal(size=len(time)) * 10 ** (-3 * time / rng.uniform(0.4, 1.2))
    response = tail / np.linalg.norm(tail) * rng.uniform(0.3, 0.9)
    response[0] = 1
    lag = round(rng.uniform(0.08, 0.45) * SAMPLE_RATE)
    response[lag : lag + 4] += rng.choice([0, rng.uniform(0.4, 0.7)]) / 4
    return lambda samples: at_level(fftconvolve(samples, response)[: len(samples)])


def noise(rng: np.random.Generator) -> Channel:
    """Hiss or rumble, 5 to 15 dB under the speech."""
    slope, decibels = rng.uniform(0, 1), rng.uniform(-15, -5)

    def added(samples: Array) -> Array:
        spectrum = np.fft.rfft(rng.normal(size=len(samples)))
        coloured = np.fft.irfft(spectrum / np.linspace(0.01, 1, len(spectrum)) ** slope, len(samples))
        return samples + at_level(coloured, decibels)

    return added


def tones(rng: np.random.Generator) -> Channel:
    """Held harmonic sound, from mains hum to an organ, 3 to 10 dB under the speech."""
    pitch, seconds, decibels = 50 * 2 ** rng.uniform(0, 3), rng.choice([1, 2, 4, 1e6]), rng.uniform(-10, -3)

    def added(samples: Array) -> Array:
        note = (np.arange(len(samples)) / SAMPLE_RATE / seconds).astype(int)
        phase = 2 * np.pi * np.cumsum(pitch * 2 ** (rng.integers(0, 8, note[-1] + 1)[note] / 12)) / SAMPLE_RATE
        phase = np.float32(phase % (4 * np.pi))
        return samples + at_level(
            sum(np.sin(k * fifth * phase) / k for fifth in (1, 1.5) for k in range(1, 11)), decibels
        )

    return added


def overdriven(rng: np.random.Generator) -> Channel:
    gain = rng.uniform(15, 60)
    return lambda samples: at_level(np.tanh(gain * samples))


KINDS = (link, hall, noise, tones, overdriven)


def any_channel(rng: np.random.Generator) -> Channel:
    """A link, another kind, or another kind heard over a link."""
    other = KINDS[rng.integers(1, len(KINDS))](rng)
    line = link(rng)
    return [line, line, other, other, lambda samples: line(other(samples))][rng.integers(5)]


def at_level(samples: Array, decibels: float = 0) -> Array:
    """At this level relative to the usual one of speech."""
    return samples * (0.05 * 10 ** (decibels / 20) / np.sqrt(np.mean(samples**2)))


@cache
def clean_speech() -> dict[str, Array]:
    """By person, up to two minutes of the speech in `audio/` that nobody overlaps, all from one recording."""
    best: dict[str, tuple[float, Path, list[tuple[float, float]]]] = {}
    for rttm in sorted((BENCH / "audio").glob("*.rttm")):
        turns = defaultdict(list)
        for fields in map(str.split, rttm.read_text().splitlines()):
            turns[fields[7]].append((float(fields[3]), float(fields[3]) + float(fields[4])))
        for who, own in turns.items():
            others = united((a - 0.3, b + 0.3) for other, spans in turns.items() if other != who for a, b in spans)
            alone = [(a, b) for a, b in less(united(own), others) if b - a > 4]
            lengths = np.cumsum([0, *(b - a for a, b in alone)])
            if lengths[-1] > best.get(who, (0,))[0]:
                best[who] = lengths[-1], rttm.with_suffix(".opus"), alone[: np.searchsorted(lengths, _MOST_SECONDS)]
    recordings = {path: probe(str(path)) for path in {path for _, path, _ in best.values()}}
    return {
        who: np.concatenate([at_level(stretch) for stretch in read_stretches(recordings[path], spans)])
        for who, (_, path, spans) in sorted(best.items())
    }


def people(at_length: bool) -> list[str]:
    """Those with 40 s of speech or more, of whom the difficult recordings are made; or else all the others."""
    return [who for who, speech in clean_speech().items() if (len(speech) >= 40 * SAMPLE_RATE) == at_length]


def _ffmpeg(data: bytes, *arguments: object) -> bytes:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "fatal", *map(str, arguments), "-"]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout
