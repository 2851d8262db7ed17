"""The default method's DER from the sound alone, and how far it depends on the projection and on its thresholds.

Each set goes through the command once per voice model. The other figures label that archive's features again.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import add
from unittest.mock import patch

from benchmarks.harness import BENCH, CAMPPLUS, heading, hemicycle, row, scratch
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.audio.segments import Segments
from hemicycle.core.labelling import Turns
from hemicycle.diarization.voice import similarity as likeness
from hemicycle.diarization.voice import speakers as voices
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_references
from hemicycle.scoring.tally import Tally

SETS = ("audio", "filmed", "conversations")
MODELS = {"CAM++": CAMPPLUS, "mfcc": "mfcc"}
THRESHOLDS = [
    {"_SAME": same, "_COHORT_PULL": pull} for same, pull in product((0.82, 0.85, 0.88, 0.91), (0.3, 0.4, 0.5))
]

Scores = Mapping[str, Tally]


@dataclass(frozen=True)
class Run:
    scores: Scores
    segments: Mapping[str, Segments]
    references: Mapping[str, Reference]

    def relabelled(self, projection: bool = True, alone: bool = False, counted: bool = False) -> Scores:
        scatters = {session: voices.scatter(segments) for session, segments in self.segments.items()}
        total, scores = reduce(add, scatters.values()), {}
        for session, reference in self.references.items():
            fitted = voices.fit(scatters[session] if alone else total) if projection else None
            heard = voices.Voices.of(self.segments[session], fitted)
            count = len(set(reference.turns.speaker)) if counted else None
            scores[session] = compare(reference, heard.labelling(heard.cluster(count), count).turns)
        return scores


def run(name: str, model: object) -> Run:
    with scratch() as out:
        hemicycle("run", BENCH / name, "--out", out, "--voice-model", model, "--modality", "audio")
        archive = Archive(out)
        references, scores, segments = read_references(BENCH / name, archive.select()), {}, {}
        for session in sorted(references):
            table = archive.table("turns", [session])
            turns = Turns(*(table[column].to_numpy() for column in ("start", "end", "speaker", "confidence")))
            scores[session] = compare(references[session], turns)
            segments[session] = FeatureStore(archive.root).read_features(archive.catalog[session])[Segments]
    return Run(scores, segments, references)


def der(*scores: Scores) -> float:
    return reduce(add, (tally for part in scores for tally in part.values())).figures()["der"]


def main() -> None:
    runs = {(model, name): run(name, path) for model, path in MODELS.items() for name in SETS}
    alone = {key: found.relabelled(alone=True) for key, found in runs.items()}

    heading("Voice model", "Set", "DER", "Each file alone", "Without the projection", "Count given")
    for key, found in runs.items():
        others = found.relabelled(projection=False), found.relabelled(counted=True)
        row(*key, *map(der, (found.scores, alone[key], *others)))

    heading("Voice model", "File", "DER", "Alone", "Missed", "False alarm", "Confusion", "Speakers found", "Speakers")
    for key, found in runs.items():
        for session, tally in found.scores.items():
            figures = tally.figures()
            parts = [figures[part] for part in ("missed", "false_alarm", "confusion")]
            counts = [round(figures[count]) for count in ("found_speakers", "reference_speakers")]
            row(key[0], session, figures["der"], alone[key][session].figures()["der"], *parts, *counts)

    heading("Voice model", "Set", "Thresholds tuned on the other two", "DER with those", "Best and worst of the grid")
    for model in MODELS:
        grid = []
        for thresholds in THRESHOLDS:
            with patch.multiple(likeness, **thresholds):
                grid.append({name: der(runs[model, name].relabelled()) for name in SETS})
        for name in SETS:
            best = min(range(len(grid)), key=lambda choice: sum(grid[choice].values()) - grid[choice][name])
            column = [scores[name] for scores in grid]
            tuned = ", ".join(map(str, THRESHOLDS[best].values()))
            row(model, name, tuned, column[best], f"{min(column):.2f} to {max(column):.2f}")


if __name__ == "__main__":
    main()
