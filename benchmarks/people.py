"""People across sessions, names from lists and clips, and linking at scale."""

import csv
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import soundfile
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import BENCH, CAMPPLUS, heading, hemicycle, measure, row, scratch
from hemicycle import open_archive
from hemicycle.archive.queries import query
from hemicycle.core.intervals import Intervals, common, seconds, shared_seconds, united
from hemicycle.media.audio import read_sound
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from tests.population import Population
from tests.simulated import Sitting, random_turns

_PLENARIES = ("plenary-1", "plenary-2")
_LISTS = 20
_SESSIONS, _SPEAKERS, _PEOPLE = 2000, 100, 2000

Times = dict[str, dict[object, Intervals]]
"""By session, when each label speaks."""


def main() -> None:
    faces = ("--face-model", CAMPPLUS.parent)
    with scratch() as folder:
        heading("Set", "Voice model", "DER by session", "DER across", "Linked, % of time", "Right, % of linked")
        for material in ("audio", "filmed"):
            for model in (CAMPPLUS, "mfcc"):
                archive = folder / f"{material}-{Path(model).stem}"
                hemicycle("run", BENCH / material, "--out", archive, "--voice-model", model, *faces)
                across(material, archive, folder)
        lists(folder / "audio-campplus", folder)
        clips(folder / "audio-campplus", folder)
        scale(folder / "large")


def across(material: str, archive: Path, folder: Path) -> None:
    errors = []
    for label, options in (("speaker", []), ("person", ["--across"])):
        exported = folder / f"{archive.name}-{label}"
        hemicycle("export", archive, "--format", "rttm", "--label", label, "--to", exported)
        scored = measure(sys.executable, BENCH / "score.py", BENCH / material, exported, *options).output
        errors.append(float(scored.splitlines()[-1].split()[2]))
    # A speaker's time is linked rightly if they and their person are mostly the same true person.
    truth, found = references(material), labelled(archive, "speaker")
    members = defaultdict(list)
    for speaker in open_archive(archive).speakers.to_pylist():
        true, spans = truth[speaker["session"]], found[speaker["session"]][speaker["speaker"]]
        members[speaker["person"]].append((list(true)[shared_seconds([spans], list(true.values())).argmax()], speaker))
    linked = right = 0.0
    for group in (group for group in members.values() if len(group) > 1):
        times = Counter[object]()
        for who, speaker in group:
            times[who] += speaker["seconds"]
        linked, right = linked + sum(times.values()), right + max(times.values())
    spoken = sum(speaker["seconds"] for group in members.values() for _, speaker in group)
    row(
        material, archive.name.partition("-")[2], *errors, 100 * linked / spoken, 100 * right / linked if linked else ""
    )


def lists(archive: Path, folder: Path) -> None:
    """Times cut to the minute, an offset of up to 5 minutes, no ends, no chair, and a tenth of the rows missing."""
    truth, results = references("audio"), []
    for seed in range(_LISTS):
        rng, rows = np.random.default_rng(seed), []
        for session in _PLENARIES:
            turns, offset = list(_rttm(BENCH / "audio" / f"{session}.rttm")), rng.uniform(-300, 300)
            chair = Counter(who for *_, who in turns).most_common(1)[0][0]
            for start, _, who in turns:
                if who != chair and rng.random() >= 0.1:
                    rows.append((session, who, "{}:{:02}".format(*divmod(int(9 * 60 + (start + offset) / 60), 60))))
        with (folder / "list.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("session", "name", "start"), *rows])
        copy = shutil.copytree(archive, folder / "listed")
        open_archive(copy).name_from_list(folder / "list.csv")
        listed = {session: {who for at, who, _ in rows if at == session} for session in _PLENARIES}
        results.append(_named(copy, truth, listed))
        shutil.rmtree(copy)
    heading(f"Speaker lists, {_LISTS} random ones", "Named rightly, % of the listed members' time", "Named wrongly, %")
    right, wrong = np.transpose(results)
    row("Mean", right.mean(), wrong.mean())
    row("Worst", right.min(), wrong.max())


def clips(archive: Path, folder: Path) -> None:
    """Ten seconds of each member from the question time, which is then forgotten: so most of them never speak."""
    truth, recording = references("audio"), probe(str(BENCH / "audio" / "question-time.opus"))
    for who, spans in truth["question-time"].items():
        start, end = max(spans, key=lambda span: span[1] - span[0])
        (folder / f"clips/{who}").mkdir(parents=True)
        sound = read_sound(recording, start, min(end, start + 10))
        soundfile.write(folder / f"clips/{who}/clip.flac", sound, SAMPLE_RATE)
    copy = shutil.copytree(archive, folder / "heard")
    hemicycle("forget", copy, "--session", "question-time", "--yes")
    hemicycle("name", copy, "--clips", folder / "clips")
    enrolled = set(truth.pop("question-time"))
    heading("Reference clips", "Named rightly, % of these people's time", "Named wrongly, %", "Strangers named")
    names = {row["name"] for row in open_archive(copy).people.to_pylist()} - {None}
    strangers = names - {who for own in truth.values() for who in own}
    row(f"{len(enrolled)} people", *_named(copy, truth, dict.fromkeys(truth, enrolled)), len(strangers))


def scale(archive: Path) -> None:
    population, rng = Population(_PEOPLE), np.random.default_rng(0)
    truth: list[int] = []

    def sittings(numbers: range) -> Iterator[Sitting]:
        for number in numbers:
            truth.extend(who := rng.choice(_PEOPLE, _SPEAKERS, replace=False))
            sitting = Sitting(f"s{number:05}", random_turns(rng, 3 * _SPEAKERS, _SPEAKERS, 7200), 7200)
            yield population.speaking(sitting, dict(enumerate(who, 1)))

    program = "from hemicycle.archive.writer import *; from hemicycle.identity.linking.stage import link; import sys\n"
    program += "with writing(sys.argv[1]) as archive: link(archive)"
    heading(f"Linking, {_PEOPLE:,} simulated people", "CPU seconds", "Peak MB", "People found", "Right, % of time")
    steps = {
        f"{_SESSIONS * _SPEAKERS:,} speakers at once": range(_SESSIONS),
        "One more session": range(_SESSIONS, _SESSIONS + 1),
        "Nothing new": range(0),
    }
    for step, numbers in steps.items():
        if numbers:
            population.publish(archive, sittings(numbers))
        cost = measure(sys.executable, "-c", program, archive)
        speakers = open_archive(archive).speakers
        people, person = np.unique(speakers["person"], return_inverse=True)
        shared = np.zeros((_PEOPLE, len(people)))
        np.add.at(shared, (truth, person), speakers["seconds"].to_numpy())
        right = shared[linear_sum_assignment(shared, maximize=True)].sum() / shared.sum()
        row(step, cost.cpu_seconds, round(cost.driver_mb), len(people), 100 * right)


def references(material: str) -> Times:
    return {path.stem: _by_label(_rttm(path)) for path in (BENCH / material).glob("*.rttm")}


def labelled(archive: Path, column: str) -> Times:
    turns = defaultdict(list)
    for turn in query(open_archive(archive), f"FROM named_turns WHERE {column} IS NOT NULL").to_pylist():
        turns[turn["session"]].append((turn["start"], turn["end"], turn[column]))
    return {session: _by_label(iter(own)) for session, own in turns.items()}


def _named(archive: Path, truth: Times, wanted: Mapping[str, set]) -> tuple[float, float]:
    """Right and wrong time, in per cent of the wanted people's. Wrong is anybody's speech under another's name."""
    found, total, right, wrong = labelled(archive, "name"), 0.0, 0.0, 0.0
    for session, people in wanted.items():
        true = truth[session]
        speech = united(span for spans in true.values() for span in spans)
        total += sum(seconds(true.get(who, [])) for who in people)
        for name, spans in found.get(session, {}).items():
            own = seconds(common(spans, true.get(name, [])))
            right, wrong = right + own * (name in people), wrong + seconds(common(spans, speech)) - own
    return 100 * right / total, 100 * wrong / total


def _rttm(path: Path) -> Iterator[tuple[float, float, object]]:
    for fields in map(str.split, path.read_text().splitlines()):
        yield float(fields[3]), float(fields[3]) + float(fields[4]), fields[7]


def _by_label(turns: Iterator[tuple[float, float, object]]) -> dict[object, Intervals]:
    spans = defaultdict(list)
    for start, end, label in turns:
        spans[label].append((start, end))
    return {label: united(own) for label, own in spans.items()}
