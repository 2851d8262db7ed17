"""What in an archive is most worth a look, ranked by the seconds of speech that are at stake."""

import heapq
from collections.abc import Callable, Iterator
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.by_session import Row
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.core.storage import Location
from hemicycle.identity.history import conflicts
from hemicycle.identity.linking.duplicates import alike_in_name, alike_in_voice
from hemicycle.report.review.preview import Preview
from hemicycle.report.review.snapshot import Snapshot, version_of

ITEMS_SHOWN = 100
_LEAST_WRONG_SECONDS = 0.25  # a turn that is expected to be wrong for less is not worth a look
_PARTS_KEPT = 1024


class Queue:
    """An item has a `kind`, its `seconds` at stake, and the `people` whom it is about."""

    def __init__(self, root: Location) -> None:
        # An edit leaves the voiceprints and most files of `turns` as they were, and these two are slow to go through.
        self._voices = lru_cache(1)(lambda _version: alike_in_voice(Archive(root.uri)))
        self._turns_in = lru_cache(_PARTS_KEPT)(lambda part, *_stamp: _doubtful_turns(Archive(root.uri), part))
        self._root = root

    def items(self, snapshot: Snapshot, kind: str | None, session: str | None) -> Row:
        """The first items of one kind or all, in one session or all, and the number of each kind."""
        speakers = snapshot.speakers
        if session:
            speakers = speakers.filter(in_sessions(speakers, [session]))
        totals = speakers.group_by("person").aggregate([("seconds", "sum")]).drop_null().to_pydict()
        spoken = dict(zip(totals["person"], totals["seconds_sum"], strict=True))
        turns = self._turns(snapshot.archive, speakers)
        first_turns = (
            turns.take(pc.select_k_unstable(turns, ITEMS_SHOWN, [("seconds", "descending")])) if turns else turns
        )
        describe = snapshot.people.describe
        found = {
            "unnamed": [_item("unnamed", spoken[one], one) for one in spoken if not describe(one)["name"]],
            "duplicate": list(self._duplicates(snapshot, spoken.__contains__)),
            "conflict": [item for item in _conflicts(snapshot) if session in (None, item["session"])],
            "turn": [_item("turn", row["seconds"], row["person"]) | row for row in first_turns.to_pylist()],
        }
        wanted = (item for name, items in found.items() if kind in (None, name) for item in items)
        first = heapq.nsmallest(ITEMS_SHOWN, wanted, key=lambda item: (-item["seconds"], item["people"]))
        return {
            "counts": {name: len(items) for name, items in found.items()} | {"turn": len(turns)},
            "items": [item | {"people": list(map(describe, item["people"]))} for item in first],
        }

    def _turns(self, archive: Archive, speakers: pa.Table) -> pa.Table:
        """The doubtful turns of these speakers, less those who were forgotten."""
        parts = []
        for part in archive.parts("turns"):
            file = archive.part_file("turns", part).info()
            is_pending = isinstance(archive, Preview) and ("turns", part) in archive.written
            parts.append(
                _doubtful_turns(archive, part) if is_pending else self._turns_in(part, file.size, file.mtime_ns)
            )
        known = speakers.select(["session", "speaker", "person"]).drop_null()
        return pa.concat_tables(parts).join(known, ["session", "speaker"], join_type="inner", use_threads=False)

    def _duplicates(self, snapshot: Snapshot, is_wanted: Callable[[int], bool]) -> Iterator[Row]:
        roster, people = snapshot.roster, snapshot.people.rows
        names = {person: row["name"] for person, row in people.items() if row["name"]}
        pairs = {
            tuple(sorted(map(roster.resolve, pair))): cause
            for cause, found in (
                ("voice", self._voices(version_of(self._root, "private/prints"))),
                ("name", alike_in_name(names)),
            )
            for pair in found
        }
        for (first, second), cause in pairs.items():
            if first == second or not {first, second} <= people.keys() or roster.are_apart(first, second):
                continue
            are_members = people[first]["official_id"] and people[second]["official_id"]
            if not are_members and (is_wanted(first) or is_wanted(second)):
                # The first stays if they are merged: the named one, or else the one who spoke longer.
                order = sorted((first, second), key=lambda one: (one not in names, -people[one]["seconds"]))
                yield _item("duplicate", min(people[one]["seconds"] for one in order), *order) | {"cause": cause}


def _item(kind: str, seconds: float, *people: int) -> Row:
    return {"kind": kind, "seconds": seconds, "people": people}


def _doubtful_turns(archive: Archive, part: str) -> pa.Table:
    """With their expected wrong `seconds`: the length times the chance of being wrong."""
    turns = archive.read_part("turns", part).select(["session", "speaker", "start", "end", "confidence"])
    wrong = pc.multiply(pc.subtract(turns["end"], turns["start"]), pc.subtract(1, turns["confidence"]))
    return turns.append_column("seconds", wrong).filter(pc.greater_equal(wrong, _LEAST_WRONG_SECONDS))


def _conflicts(snapshot: Snapshot) -> Iterator[Row]:
    for conflict in conflicts(snapshot.archive):
        own = (pc.field("session") == conflict.session) & (pc.field("speaker") == conflict.speaker)
        names = [
            {"name": identity.name, "official_id": identity.official_id, "source": identity.source}
            for identity in (conflict.present, conflict.proposed)
            if identity
        ]
        item = _item("conflict", sum(snapshot.speakers.filter(own)["seconds"].to_pylist()), conflict.person)
        yield item | {"session": conflict.session, "speaker": conflict.speaker, "names": names}
