"""The cost of probing and of decoding sound, by format, beside FFmpeg's own command. In processor time on one core."""

import os
import resource
import time

from benchmarks.harness import BENCH, ffmpeg, heading, made, row
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE

CHUNK_SECONDS = 300
FORMATS = {
    "Opus, 48 kHz mono": ("opus", "-c", "copy"),
    "AAC, 48 kHz stereo": ("m4a", "-ac", 2, "-aac_coder", "fast", "-b:a", "128k"),
    "MP3, 44.1 kHz stereo": ("mp3", "-ac", 2, "-ar", 44_100, "-compression_level", 9),
    "FLAC, 44.1 kHz stereo": ("flac", "-ac", 2, "-ar", 44_100, "-sample_fmt", "s16"),
    "WAV, 48 kHz stereo": ("wav", "-ac", 2),
}


def main() -> None:
    heading("Sound", "Probing, ms", "Decoding, times real time", "`ffmpeg` to 16 kHz mono, times real time")
    for title, (extension, *options) in FORMATS.items():
        path = made(f"debate.{extension}", "-i", BENCH / "audio" / "debate.opus", *options)
        began = time.process_time()
        recording = probe(str(path))
        probed = time.process_time()
        for start in range(0, round(recording.duration), CHUNK_SECONDS):
            read_sound(recording, start, min(start + CHUNK_SECONDS, recording.duration))
        ours, before = time.process_time() - probed, _seconds_of_children()
        ffmpeg("-i", path, "-ac", 1, "-ar", SAMPLE_RATE, "-f", "f32le", os.devnull)
        theirs = _seconds_of_children() - before
        row(title, round(1000 * (probed - began)), round(recording.duration / ours), round(recording.duration / theirs))


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
