"""What the picture adds on `filmed/` and under hard conditions, and that it takes nothing away when it is useless."""

import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks.harness import BENCH, CAMPPLUS, MADE, heading, hemicycle, made, row, scratch
from hemicycle import open_archive
from hemicycle.media.probe import probe
from hemicycle.media.video import frames
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_turns
from hemicycle.scoring.tally import Tally
from hemicycle.video.boxes import crop, widened
from tests.video.cuts import Shot, cut_f1, read_shots

VOICE_MODELS = {"CAM++": CAMPPLUS, "mfcc": "mfcc"}
FACE_MODELS = {"SFace": CAMPPLUS.parent, "built-in": "builtin"}
_STILL_MATCH = 0.98  # a photograph matches itself better than this half a second later; a filmed face does not
_X264 = ("-c:v", "libx264", "-preset", "veryfast", "-g", 50, "-c:a", "copy")
_SPOILED = {  # each keeps the sound and its times
    "slate": "drawbox=c=navy:t=fill",
    "frozen": "trim=3:3.04,loop=-1:1,setpts=N/25/TB",
    "one wide camera": "trim=0:2,loop=-1:50,setpts=N/25/TB",
    "sound 0.5 s early": "tpad=start_duration=0.5:start_mode=clone",
    "sound 0.5 s late": "trim=0.5,setpts=PTS-STARTPTS,tpad=stop_duration=0.5:stop_mode=clone",
}


class _Run(NamedTuple):
    tallies: list[Tally]
    shots: list[dict[str, Any]]
    tracks: list[dict[str, Any]]
    on_screen: list[bool]


def main() -> None:
    _filmed()
    _conditions()
    _spoiled()


def _filmed() -> None:
    films = sorted((BENCH / "filmed").glob("*.mp4"))
    heading("DER (speakers)", "Faces", *(f"`{film.stem}`" for film in films), "All")
    runs = {}
    for voice, model in VOICE_MODELS.items():
        for face, faces in {"none": None, **FACE_MODELS}.items():
            run = runs[voice, face] = _run(films, films, model, faces)
            row(voice, face, *map(_cell, run.tallies), sum(run.tallies, Tally()).figures()["der"])
    for face, faces in FACE_MODELS.items():
        tallies = _run(films, films, None, faces).tallies
        row("no sound", face, *map(_cell, tallies), sum(tallies, Tally()).figures()["der"])

    heading("CAM++ and SFace", "Cuts F1", "Speaking tracks right, %", "Speaker's time in close shots found, %")
    run = runs["CAM++", "SFace"]
    for film in films:
        shots = read_shots(film)
        cuts = [shot["start"] for shot in run.shots if shot["session"] == film.stem][1:]
        tracks = [track for track in run.tracks if track["session"] == film.stem]
        row(f"`{film.stem}`", cut_f1([shot.start for shot in shots[1:]], cuts), *_speaking(film, shots, tracks))


def _conditions() -> None:
    """Each of the picture's cases of the benchmark's `conditions.py`, in an archive of its own, with CAM++."""
    if not (folder := MADE / "video-conditions").exists():
        draft = MADE / ".video-conditions"
        subprocess.run(
            [sys.executable, BENCH / "conditions.py", BENCH, draft, "--video"], check=True, capture_output=True
        )
        draft.rename(folder)
    heading("DER (speakers)", "Sound alone", *FACE_MODELS, "Cuts F1", "Turns on screen")
    for film in sorted(folder.glob("*.mp4")):
        runs = [_run([film], [film], CAMPPLUS, faces) for faces in (None, *FACE_MODELS.values())]
        found, true_cuts = runs[1], film.with_suffix(".cuts")
        starts = [shot["start"] for shot in found.shots[1:]]
        cuts = cut_f1(np.loadtxt(true_cuts).tolist(), starts) if true_cuts.exists() else ""
        seen = f"{sum(found.on_screen)} of {len(found.on_screen)}"
        row(f"`{film.stem}`", *(_cell(run.tallies[0]) for run in runs), cuts, seen)


def _spoiled() -> None:
    film = BENCH / "filmed" / "filmed-1.mp4"
    setups = [(voice, face) for voice in VOICE_MODELS for face in FACE_MODELS]
    heading(f"DER on `{film.stem}` alone", *(", ".join(setup) for setup in setups))
    row("sound alone", *(_der(film, film, VOICE_MODELS[voice], None) for voice, _ in setups))
    length = ("-t", probe(str(film)).duration)
    films = {
        name: made(f"spoiled/{name}/{film.name}", "-i", film, "-vf", effect, *length, *_X264)
        for name, effect in _SPOILED.items()
    }
    for name, shown in {"as filmed": film, **films}.items():
        row(name, *(_der(shown, film, VOICE_MODELS[voice], FACE_MODELS[face]) for voice, face in setups))


def _cell(tally: Tally) -> str:
    return "{der:.2f} ({found_speakers:.0f})".format_map(tally.figures())


def _run(inputs: list[Path], originals: list[Path], voices: object, faces: object) -> _Run:
    """A model of None leaves that stream out."""
    modality = "both" if voices and faces else "audio" if voices else "video"
    options = "--voice-model", voices or "mfcc", "--face-model", faces or "builtin", "--modality", modality
    with scratch() as folder:
        hemicycle("run", *inputs, "--out", folder / "archive", *options)
        hemicycle("export", folder / "archive", "--format", "rttm", "--to", folder)
        tallies = [
            compare(Reference(read_turns(film.with_suffix(".rttm"))), read_turns(folder / f"{film.stem}.rttm"))
            for film in originals
        ]
        archive = open_archive(folder / "archive")
        return _Run(
            tallies,
            archive.table("shots").to_pylist(),
            archive.table("tracks").to_pylist(),
            archive.table("turns")["on_screen"].to_pylist(),
        )


def _der(film: Path, original: Path, voices: object, faces: object) -> float:
    return _run([film], [original], voices, faces).tallies[0].figures()["der"]


def _speaking(film: Path, shots: list[Shot], tracks: list[dict[str, Any]]) -> tuple[float, float]:
    """Precision and recall by time. A shot has one speaker, so its time counts as right only once."""
    marked = [track for track in tracks if track["speaking"]]
    right = close = 0.0
    for shot in (shot for shot in shots if shot.kind.startswith("speaker")):
        shared = [
            seconds
            for track in marked
            if (seconds := min(track["end"], shot.end) - max(track["start"], shot.start)) > 0
            and _is_the_speaker(film, shot, track["box"])
        ]
        right += min(sum(shared), shot.end - shot.start)
        close += shot.end - shot.start
    return 100 * right / sum(track["end"] - track["start"] for track in marked), 100 * right / close


def _is_the_speaker(film: Path, shot: Shot, box: list[float]) -> bool:
    """The labels do not say where the speaker is. In this set the inset is top right, and neighbours are stills."""
    if box[0] > 0.75 and box[1] < 0.15:
        return False
    if shot.kind == "speaker":
        return True
    greys = [frame.grey(360) for frame in frames(probe(str(film)), shot.start + 0.1, shot.end - 0.1, rate=2)]
    face = np.array(box) * np.tile(greys[0].shape[::-1], 2)
    first = crop(greys[0], widened(face, 0.15, 0.15, 0.7, 0.8), (56, 64))
    later = (crop(grey, widened(face, -0.25, -0.25, 1.5, 1.5), (120, 120)) for grey in greys[1:])
    return min(cv2.matchTemplate(around, first, cv2.TM_CCOEFF_NORMED).max() for around in later) < _STILL_MATCH


if __name__ == "__main__":
    main()
