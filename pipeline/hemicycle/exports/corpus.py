"""A corpus for training: short clips with speaker and text, and a library's manifests of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

import msgspec
import numpy as np

from hemicycle.archive.entry import Entry
from hemicycle.archive.reader import Archive
from hemicycle.archive.sound import cut, entry_of
from hemicycle.archive.words import spans_in, turns_in
from hemicycle.core.excerpt import Excerpt
from hemicycle.core.file_names import file_name, short_digest
from hemicycle.core.progress import log
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.core.terms import joined
from hemicycle.core.wording import clock, counted
from hemicycle.errors import UsageError
from hemicycle.exports.files import clip_name, delete_other_clips, write_each
from hemicycle.exports.labelled import LabelledSession
from hemicycle.exports.manifests import CORPORA, Clip, json_lines
from hemicycle.exports.utterances import ClipLimits, cut_at_pauses, solos
from hemicycle.media.encoding import encoded


def write_corpus(
    archive: Archive, sessions: Iterable[LabelledSession], kind: str, folder: Location, limits: ClipLimits
) -> list[str]:
    """Returns the recordings that could not be read. The manifests keep the sessions of earlier exports."""
    ledger = folder / f"{kind}/.clips.jsonl"  # what the manifests are made from
    if ledger.exists():
        earlier = msgspec.json.Decoder(Clip).decode_lines(ledger.read())
    elif foreign := [name for name in CORPORA[kind]([], folder) if (folder / name).exists()]:
        raise UsageError(
            f"{folder / foreign[0]} is not from an export, and would be overwritten; choose another folder"
        )
    else:
        earlier = []
    written: dict[str, list[Clip]] = {}
    try:
        return write_each(sessions, partial(_write_session, archive, kind, folder, limits), written)
    finally:
        clips = [clip for clip in earlier if clip.session not in written] + [c for own in written.values() for c in own]
        clips.sort(key=lambda clip: (clip.session, clip.start))
        ledger.write(json_lines(clips))
        for name, data in CORPORA[kind](clips, folder).items():
            (folder / name).write(data)
        log.info("The corpus has %s, %s in all", counted(len(clips), "clip"), clock(sum(c.duration for c in clips)))


def _write_session(
    archive: Archive, kind: str, folder: Location, limits: ClipLimits, session: LabelledSession
) -> list[Clip]:
    # `audiofolder` would take a folder with "test" or "dev" in its name for a split.
    own = f"{kind}/{(short_digest if kind == 'audiofolder' else file_name)(session.stored.id)}"
    clips = []
    for clip, samples in _clips(entry_of(archive, session.stored.id), session, own, limits):
        (folder / clip.path).write(encoded([samples], "flac"))
        clips.append(clip)
    delete_other_clips(folder / own, [clip.path.rpartition("/")[2] for clip in clips])
    return clips


def _clips(entry: Entry, session: LabelledSession, own: str, limits: ClipLimits) -> Iterator[tuple[Clip, Array]]:
    """In a session with words, sound without any is left out."""
    words, turns, facts = spans_in(session.words), session.turns.to_pylist(), session.stored.facts
    texts, languages, chances, speakers = (
        session.words.select(["word", "language", "probability", "speaker"]).to_pydict().values()
    )
    stretches = list(solos(turns_in(session.turns), entry.erasure.heard, words, np.array(speakers, float), limits))
    if not (stretches and entry.recording.sound):
        return
    for solo, samples in zip(stretches, cut(entry, [solo[:2] for solo in stretches]), strict=True):
        sound, turn, said = Excerpt(samples, solo.start), turns[solo.turn], [texts[at] for at in solo.words]
        for (start, end), rows in cut_at_pauses(solo[:2], *sound.levels(), words[solo.words], said, limits):
            known = [chances[at] for at in solo.words[rows] if chances[at] is not None]
            probability = round(float(np.mean(known)), 3) if known else None
            if (texts and not said[rows]) or (probability is not None and probability < limits.min_probability):
                continue
            spoken = Counter(languages[at] for at in solo.words[rows])
            name, piece = clip_name(start, end, turn["speaker"]), sound.between(start, end)
            clip = Clip(
                id=f"{'_'.join(entry.session.split())}-{name.removesuffix('.flac')}",
                path=f"{own}/{name}",
                duration=Excerpt(piece, 0).seconds,
                text=joined(said[rows]),
                language=max(spoken, key=spoken.__getitem__, default=None),
                speaker=turn["label"] if session.people is not None else f"{turn['label']} in {entry.session}",
                **{column: turn[column] for column in ("person", "name", "party", "session", "confidence")},
                date=facts["date"],
                start=start,
                end=end,
                probability=probability,
            )
            yield clip, piece
