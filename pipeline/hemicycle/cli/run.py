"""hemicycle run"""

from typing import Any

import click

from hemicycle.cli.machine import json_option, show_json
from hemicycle.cli.options import engine_options, models_option, session_filters
from hemicycle.interfaces.registry import METHODS

_NUMBERS = ("speakers", "min_speakers", "max_speakers", "audio_track", "audio_channel")
_SETTINGS = (
    "method",
    "modality",
    "voice_model",
    "face_model",
    *_NUMBERS,
    "chunk_seconds",
    "captions",
    "caption_model",
    "transcribe",
    "whisper_model",
    "language",
    "device",
)


@click.command()
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option("--out", required=True, metavar="ARCHIVE", help="A new, empty or existing archive: a folder or s3://.")
@click.option("--method", type=click.Choice(list(METHODS)), help="[default: the archive's, else fused]")
@click.option("--modality", type=click.Choice(["both", "audio", "video"]), help="[default: whatever the file has]")
@click.option("--voice-model", metavar="auto|mfcc|PATH", help="[default: the archive's, else auto, which is CAM++]")
@click.option(
    "--face-model",
    metavar="auto|builtin|DIR",
    help="DIR holds yunet.onnx and sface.onnx.  [default: the archive's, else auto, which is those two]",
)
@click.option("--speakers", metavar="N|auto", help="The number of speakers in each session.  [default: auto]")
@click.option("--min-speakers", metavar="N|auto", help="The fewest speakers in each session.")
@click.option("--max-speakers", metavar="N|auto", help="The most speakers in each session.")
@click.option(
    "--audio-channel",
    metavar="INDEX|mix|auto",
    help="Counted from 0.  [default: a mix, or the first if they carry different programmes]",
)
@click.option("--audio-track", metavar="INDEX|LANGUAGE|auto", help="Counted from 0.  [default: the original]")
@click.option("--chunk-seconds", type=float, metavar="S", help="The longest stretch for one task.  [default: 300]")
@click.option("--captions/--no-captions", default=None, help="Read the text on screen.  [default: as before]")
@click.option("--caption-model", metavar="auto|FILE", help="A PP-OCR recogniser in ONNX, for another script.")
@click.option("--transcripts", metavar="DIR", help="Attach each session's .json, .vtt or .srt from this folder.")
@click.option("--transcribe/--no-transcribe", default=None, help="Find the words with Whisper.  [default: as before]")
@click.option("--whisper-model", metavar="ID|DIR", help="On the hub, or a folder.  [default: openai/whisper-small]")
@click.option("--language", metavar="CODE|auto", help="Such as ca.  [default: auto, for each speech]")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), help="For transcription.  [default: cpu]")
@click.option("--config", metavar="FILE.toml", help="Settings; options given here win.")
@models_option
@click.option("--dry-run", is_flag=True, help="Show sessions, hours, core-hours, time and storage; write nothing.")
@click.option("--relabel", is_flag=True, help="Label finished sessions again, with the newest projection.")
@session_filters
@click.option("--reextract", is_flag=True, help="Redo the archive by another method or voice model.")
@click.option("--retry-failed", is_flag=True, help="Try bad files again although they have not changed.")
@click.option("--drop-failures", is_flag=True, help="Drop listed failures of inputs that this run does not name.")
@click.option("--same-recording", multiple=True, metavar="ID", help="A held-back session keeps its decisions.")
@click.option("--new-recording", multiple=True, metavar="ID", help="A held-back session starts afresh.")
@click.option("--ignore-known-failures", is_flag=True, help="Exit with 0 if an earlier run reported every failure.")
@json_option
@engine_options
def run(
    inputs: tuple[str, ...],
    out: str,
    config: str | None,
    models: str | None,
    dry_run: bool,
    ignore_known_failures: bool,
    as_json: bool,
    engine: str,
    address: str | None,
    workers: int | None,
    **options: Any,
) -> None:
    """Find who spoke when in recordings.

    An INPUT is a file, a folder, a URL, an s3:// prefix, or a manifest (a workbook, CSV or Parquet). Finished work is
    never done twice, so the same command resumes a run or picks up new recordings. Without inputs, it works on the
    archive's own.
    """
    from hemicycle.cli import display
    from hemicycle.engines import open_engine
    from hemicycle.runs.driver import run as driver
    from hemicycle.runs.driver.estimate import estimate
    from hemicycle.runs.driver.request import Request

    settings = {name: value for name in _SETTINGS if (value := options.pop(name)) is not None}
    for name in settings.keys() & set(_NUMBERS):
        settings[name] = _number_or_word(settings[name])
    request = Request.of(inputs, out, settings, config, models, **options)
    with open_engine(engine, address, workers) as opened, display.progress() as progress:
        if dry_run:
            expected = estimate(request, opened, progress)
            cores = opened.capacity()
        else:
            summary = driver.run(request, opened, progress)
    if dry_run and as_json:
        show_json(expected, core_hours=expected.core_seconds / 3600, workers=cores, seconds=expected.seconds_on(cores))
    elif dry_run:
        display.show_estimate(expected, cores)
    else:
        (show_json if as_json else display.show_summary)(summary)
    if any(failure.new or not ignore_known_failures for failure in (expected if dry_run else summary).failures):
        raise SystemExit(1)


def _number_or_word(text: str) -> int | str | None:
    return int(text) if text.isdecimal() else None if text == "auto" else text
