"""Words: transcription beside faster-whisper, their speakers, naming from records, corpora and search.

python -m benchmarks.words [--model SIZE] [transcription | record | alignment | search]...
"""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import click
import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import BENCH, CAMPPLUS, MADE, Measurement, heading, hemicycle, measure, row, scratch
from hemicycle import open_archive
from hemicycle.archive.queries import query
from hemicycle.archive.words import spans_in
from hemicycle.archive.writer import writing
from hemicycle.core.intervals import Intervals, common, less, seconds, united
from hemicycle.core.rows import Rows, coinciding
from hemicycle.core.terms import terms
from hemicycle.text.whisper.models import WhisperSource, full_name
from tests.simulated import Sitting, random_turns, write_archive

CATALAN = sorted((BENCH / "real").glob("catalonia-*.opus"))
REAL = sorted(path for path in (BENCH / "real").glob("*") if path.suffix != ".rttm")
DEBATE, PLENARY = BENCH / "audio/debate.opus", BENCH / "audio/plenary-2.opus"
OFFICES = {  # the references' labels, as the records have them
    "presidenta": "La presidenta",
    "vicepresidenta_primera": "La vicepresidenta primera",
    "Artur_Mas": "El president de la Generalitat",
    "Pere_Calbo": "Pere Calbó i Roca",
}
SESSIONS, WORDS_EACH = 2000, 25_000

PEER = """
import json, sys
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], cpu_threads=2)
texts = ["".join(part.text for part in model.transcribe(file, word_timestamps=True)[0]) for file in sys.argv[2:]]
print(json.dumps(texts))
"""


def transcribed(files: Iterable[Path], archive: Path, model: str, workers: int = 2) -> Measurement:
    options = ("--voice-model", CAMPPLUS, "--transcribe", "--whisper-model", model, "--workers", workers)
    return hemicycle("run", *files, "--out", archive, *options)


def reference(file: Path) -> dict[str, Intervals]:
    spans: dict[str, Intervals] = {}
    for fields in map(str.split, file.with_suffix(".rttm").read_text().splitlines()):
        spans.setdefault(fields[7], []).append((float(fields[3]), float(fields[3]) + float(fields[4])))
    return {name: united(own) for name, own in spans.items()}


def speaking(file: Path, words: pa.Table) -> tuple[list[str], np.ndarray]:
    """The reference's speakers, and (words, speakers): whether each is speaking in the middle of each word."""
    spans, names = spans_in(words), reference(file)
    middles = (spans.start + spans.end) / 2
    active = np.zeros((len(spans), len(names)), bool)
    for column, own in enumerate(names.values()):
        active[coinciding(Rows(middles, middles + 1e-3), Rows(*np.array(own).T))[0], column] = True
    return list(names), active


def rightly_given(archive: Path, file: Path) -> tuple[int, int]:
    """Of the words in the reference's speech, those of the right speaker under the best one-to-one mapping; and all."""
    words = open_archive(archive).table("words", [file.stem])
    _, active = speaking(file, words)
    found = words["speaker"].fill_null(0).to_numpy()
    shared = np.array([active[found == speaker].sum(0) for speaker in set(found) - {0}])
    return int(shared[linear_sum_assignment(-shared)].sum()), int(active.any(1).sum())


def word_error_rate(texts: Iterable[str]) -> float:
    """Over the Catalan speeches, without case, accents or punctuation."""
    errors = total = 0
    for file, text in zip(CATALAN, texts, strict=True):
        with (BENCH / f"records/{file.stem}.csv").open(encoding="utf-8") as record:
            written = terms(" ".join(speech["text"] for speech in csv.DictReader(record)))
        errors, total = errors + Levenshtein.distance(written, terms(text)), total + len(written)
    return 100 * errors / total


def transcription(model: str) -> None:
    folder = WhisperSource(full_name(model)).fetch(None).location
    heading("Input", "", "Seconds", "CPU seconds", "Words", "WER %")
    with scratch() as place:
        for name, files in (("Catalan speeches", CATALAN), ("debate", [DEBATE])):
            peer = measure(sys.executable, "-c", PEER, folder, *files)
            ours = transcribed(files, place / name, model)
            words = (open_archive(place / name).table("words", [file.stem])["word"].to_pylist() for file in files)
            for who, taken, texts in (
                ("faster-whisper", peer, json.loads(peer.output.splitlines()[-1])),
                ("`run --transcribe`", ours, list(map(" ".join, words))),
            ):
                count = len(" ".join(texts).split())
                row(
                    name,
                    who,
                    taken.seconds,
                    taken.cpu_seconds,
                    count,
                    word_error_rate(texts) if files == CATALAN else "",
                )


def made_record(archive: Path, file: Path, target: Path, seed: int) -> set[str]:
    """A record from the session's own words, with a tenth of them changed and a tenth of the speeches missing.

    Speeches are the reference's, less heckles. Returns the names in it.
    """
    rng, words = np.random.default_rng(seed), open_archive(archive).table("words", [file.stem])
    texts, middles = np.array(words["word"].to_pylist()), (spans_in(words).start + spans_in(words).end) / 2
    turns = sorted((start, end, name) for name, own in reference(file).items() for start, end in own)
    speeches: list[list[str]] = []
    reached = 0.0
    for start, end, name in turns:
        if end > reached:
            if not speeches or speeches[-1][0] != name:
                speeches.append([name])
            own = texts[(max(start, reached) <= middles) & (middles < end)]
            speeches[-1] += np.where(rng.random(len(own)) < 0.1, rng.choice(texts, len(own)), own).tolist()
            reached = end
    missing = rng.permutation(len(speeches))[: len(speeches) // 10]
    kept = [(name, " ".join(text)) for number, (name, *text) in enumerate(speeches) if text and number not in missing]
    with target.open("w", newline="", encoding="utf-8") as record:
        csv.writer(record).writerows([("name", "text"), *kept])
    return {name for name, _ in kept}


def named(archive: Path, files: Iterable[Path], among: set[str]) -> tuple[float, float]:
    """Per cent of these people's speech with their name; and of all speech, under the name of someone who is silent."""
    right = wanted = wrong = speech = 0.0
    turns = query(
        open_archive(archive), 'SELECT session, name, start, "end" FROM named_turns WHERE name NOT NULL'
    ).to_pylist()
    for file in files:
        truth = {OFFICES.get(name, name): own for name, own in reference(file).items()}
        spoken = united(span for own in truth.values() for span in own)
        speech += seconds(spoken)
        wanted += sum(seconds(own) for name, own in truth.items() if name in among)
        for name in {turn["name"] for turn in turns}:
            own = united((t["start"], t["end"]) for t in turns if (t["session"], t["name"]) == (file.stem, name))
            right += seconds(common(own, truth.get(name, []))) * (name in among)
            wrong += seconds(common(less(own, truth.get(name, [])), spoken))
    return 100 * right / wanted, 100 * wrong / speech


def scored(archive: Path, files: Sequence[Path], among: set[str]) -> tuple[float, float]:
    """The same by `score_names.py`, as for other sources of names: it forgives 0.25 s around each change of speaker."""
    labels = {label: "_".join(OFFICES.get(label, label).split()) for file in files for label in reference(file)}
    with scratch() as place:
        for file in files:
            lines = map(str.split, file.with_suffix(".rttm").read_text().splitlines())
            renamed = (" ".join([*fields[:7], labels[fields[7]], *fields[8:]]) for fields in lines)
            (place / f"{file.stem}.rttm").write_text("\n".join(renamed))
        hemicycle("export", archive, "--format", "rttm", "--label", "person", "--to", place / "found")
        wanted = ("_".join(name.split()) for name in among)
        words = measure(sys.executable, BENCH / "score_names.py", place, place / "found", *wanted).output.split()
    return float(words[2]), float(words[5])


def record(model: str) -> None:
    """The archive is kept, as transcribing it is slow."""
    archive = MADE / f"words-{Path(model).name}"
    transcribed([*REAL, DEBATE, PLENARY], archive, model)
    heading("Input", "Words with the right speaker, %")
    for name, files in (("debate", [DEBATE]), ("real/", REAL)):
        right, total = np.sum([rightly_given(archive, file) for file in files], axis=0)
        row(name, 100 * right / total)

    heading("Record", "Named rightly, %", "Wrongly, %", "Rightly, with no collar", "Wrongly, with no collar")
    with scratch() as place:

        def try_record(title: str, record: Path, files: Sequence[Path], among: set[str]) -> None:
            hemicycle("name", archive, "--record", record)
            row(title, *scored(archive, files, among), *named(archive, files, among))
            hemicycle("undo", archive)

        for file, seed in product((DEBATE, PLENARY), range(3)):
            among = made_record(archive, file, place / "record.csv", seed)
            try_record(f"{file.stem}, seed {seed}", place / "record.csv", [file], among)
        try_record("Catalan speeches", BENCH / "records", CATALAN, set(OFFICES.values()))

        hemicycle("export", archive, "--format", "nemo", "--to", place)
        clips = list(map(json.loads, (place / "manifest.json").read_text().splitlines()))
    heading("Corpus of", "Speech in clips of 1 to 30 s, %")
    for name, files in (("debate", [DEBATE]), ("plenary-2", [PLENARY]), ("real/", REAL)):
        kept = total = 0.0
        for file in files:
            spoken = united(span for own in reference(file).values() for span in own)
            own = united((clip["session_start"], clip["session_end"]) for clip in clips if clip["session"] == file.stem)
            kept, total = kept + seconds(common(own, spoken)), total + seconds(spoken)
        row(name, 100 * kept / total)


def alignment(_model: str) -> None:
    """Words by Zipf's law. The record changes a tenth, lacks a tenth of the speeches, and ends each a few words off."""
    heading("`name --record` on", "Words", "Seconds", "CPU seconds", "Peak MB")
    for hours in (3, 6, 12):
        rng, starts = np.random.default_rng(0), np.arange(0, hours * 3600 - 1, 0.4).round(2)
        turns = random_turns(rng, hours * 60, 40, hours * 3600)
        said = np.char.add("w", (rng.zipf(1.15, len(starts)) % 50_000).astype(str))
        written = np.where(rng.random(len(said)) < 0.1, rng.permutation(said), said)
        texts = np.split(written, np.searchsorted(starts, turns.start[1:]) + rng.integers(0, 4, len(turns) - 1))
        lines = [f"Member {who},{' '.join(text)}" for who, text in zip(turns.speaker, texts, strict=True)]
        words = pa.table({"session": pa.repeat("day", len(said)), "start": starts, "end": starts + 0.3, "word": said})
        with scratch() as place:
            write_archive(place / "archive", [Sitting("day", turns, hours * 3600)], {}, {})
            with writing(place / "archive") as writer:
                writer.replace_rows("words", {"day": words})
            (place / "day.csv").write_text("\n".join(["name,text", *(line for line in lines if rng.random() > 0.1)]))
            taken = hemicycle("name", place / "archive", "--record", place / "day.csv")
        row(f"{hours} h", len(said), taken.seconds, taken.cpu_seconds, taken.total_mb)


def many_words(archive: Path) -> None:
    """50 million words, drawn by Zipf's law from 200,000. The commonest is w1."""
    rng, ranks = np.random.default_rng(0), np.arange(1, 200_001)
    vocabulary, shares = pa.array([f"w{rank}" for rank in ranks]), np.cumsum(1 / ranks) / np.sum(1 / ranks)
    people = dict(enumerate(range(1, 41), 1))
    sittings = (
        Sitting(
            f"sitting-{number:04}",
            random_turns(rng, 200, 40, 10_000),
            10_000,
            people,
            date(2010, 1, 1) + timedelta(number),
        )
        for number in range(SESSIONS)
    )
    write_archive(archive, sittings, {person: f"Member {person}" for person in people}, dict.fromkeys(range(10), "A"))
    starts = np.arange(WORDS_EACH) * 0.4
    with writing(archive) as writer:
        for sessions in writer.catalog.by_part(writer.days()).values():
            drawn = {one: vocabulary.take(np.searchsorted(shares, rng.random(WORDS_EACH))) for one in sessions}
            times = {"start": starts.round(2), "end": (starts + 0.3).round(2)}
            tables = {
                one: pa.table({"session": pa.repeat(one, WORDS_EACH), "word": own} | times)
                for one, own in drawn.items()
            }
            writer.replace_rows("words", tables)


def search(_model: str) -> None:
    if not (archive := MADE / "many-words").exists():
        many_words(archive)
    heading("Search in 50 million words", "Matches", "Seconds", "CPU seconds")
    for arguments in (
        ["w90000"],
        ["w20 w300"],
        ["w1"],
        ["w1 w2 w3"],
        ["w500", "--person", "Member 7"],
        ["w1", "--party", "A"],
    ):
        taken = hemicycle("search", archive, *arguments)
        count = next(line for line in taken.output.splitlines() if line[:1].isdigit()).split()[0]
        row(" ".join(arguments), count, taken.seconds, taken.cpu_seconds)


PARTS = {"transcription": transcription, "record": record, "alignment": alignment, "search": search}


def main(parts: Iterable[str] = (), model: str = "small") -> None:
    for part in parts or PARTS:
        PARTS[part](model)


if __name__ == "__main__":
    click.command(help=__doc__)(
        click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))(
            click.option("--model", default="small")(main)
        )
    )()
