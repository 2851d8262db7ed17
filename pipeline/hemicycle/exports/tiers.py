"""Praat's TextGrid and ELAN's EAF, which give each speaker tiers of intervals that do not overlap."""

from collections.abc import Iterable, Iterator

from hemicycle.archive.words import paragraphs
from hemicycle.core.terms import ends_sentence, joined
from hemicycle.exports.elan import Annotation, Tier, eaf_bytes
from hemicycle.exports.labelled import LabelledSession


def textgrid(session: LabelledSession) -> bytes:
    """A tier of turns for each label, and one of its words if there are any."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    turns = ((turn["label"], turn["start"], turn["end"], turn["label"]) for turn in session.turns.to_pylist())
    tiers = _tiers(turns, keeps_all=False) | _word_tiers(session) or {"speech": []}  # a TextGrid has at least one
    last = max((entries[-1][1] / 1000 for entries in tiers.values() if entries), default=0)
    extent = {"xmin": 0, "xmax": max(session.duration, last)}
    grid = [
        extent | {"class": "IntervalTier", "name": name, "entries": [(a / 1000, b / 1000, text) for a, b, text in own]}
        for name, own in tiers.items()
    ]
    return getTextgridAsStr(extent | {"tiers": grid}, "long_textgrid", includeBlankSpaces=True).encode()


def eaf(session: LabelledSession) -> bytes:
    """A tier of sentences for each label and one of its words; without words, a tier of empty turns."""
    turns = ((turn["label"], turn["start"], turn["end"], "") for turn in session.turns.to_pylist())
    spoken = _tiers(_sentences(session), keeps_all=True) if len(session.words) else _tiers(turns, keeps_all=False)
    tiers = [Tier(label, label, own) for label, own in spoken.items()]
    tiers += [Tier(name, name.removesuffix(" (words)"), own) for name, own in _word_tiers(session).items()]
    return eaf_bytes(session.stored.facts["source"], tiers or [Tier("default", "", [])])


def _word_tiers(session: LabelledSession) -> dict[str, list[Annotation]]:
    columns = session.words.select(["speaker", "start", "end", "word"]).to_pydict().values()
    words = ((f"{session.label(speaker)} (words)", *rest) for speaker, *rest in zip(*columns, strict=True))
    return _tiers(words, keeps_all=True)  # type: ignore[arg-type]


def _sentences(session: LabelledSession) -> Iterator[tuple[str, float, float, str]]:
    starts, ends, words = session.words.select(["start", "end", "word"]).to_pydict().values()
    for passage in paragraphs(session.words):
        first = passage.rows.start
        for after in range(first + 1, passage.rows.stop + 1):
            if after == passage.rows.stop or ends_sentence(words[after - 1]):
                yield session.label(passage.speaker), starts[first], ends[after - 1], joined(words[first:after])
                first = after


def _tiers(entries: Iterable[tuple[str, float, float, str]], keeps_all: bool) -> dict[str, list[Annotation]]:
    """An entry that overlaps the one before starts later. If nothing is left of it, it goes or gets a millisecond."""
    tiers: dict[str, list[Annotation]] = {}
    for name, start, end, text in entries:
        own = tiers.setdefault(name, [])
        first, last = max(round(start * 1000), own[-1][1] if own else 0), round(end * 1000)
        if last > first or keeps_all:
            own.append((first, max(last, first + 1), text))
    return tiers
