"""Naming speakers from an official list of who spoke, and roughly when."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from hemicycle.core.progress import Progress
from hemicycle.core.wording import counted
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.editor import Editor, Verdict
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.edit import Target, editing
from hemicycle.identity.sources.lists.alignment import Alignment, align
from hemicycle.identity.sources.lists.listing import UNLISTED
from hemicycle.identity.sources.lists.reading import Sitting, read_list
from hemicycle.identity.sources.proposals import Proposal, propose

_SURE = 0.9  # the probability from which a name is given


@dataclass
class ListResult:
    session: str
    offset: float | None  # the list's time as the recording starts; None where the list does not fit
    unmatched: list[str]  # the names that no speaker got
    verdicts: Counter[Verdict] = field(default_factory=Counter)  # of speakers


class ListOutcome(NamedTuple):
    change: Change
    sessions: list[ListResult]


def name_from_list(archive: Target, path: str, session: str | None, progress: Progress) -> ListOutcome:
    """Match a list to the sessions that it covers, or to this one. The names make one decision."""
    with editing(archive, "list") as editor:
        results = _apply(read_list(path, session, editor.archive), editor, progress)
        named = sum(result.verdicts["named"] for result in results)
        editor.describe(f"Named {counted(named, 'speaker')} from {PurePath(path).name}")
    return ListOutcome(editor.change, results)


def _apply(sittings: Mapping[str, Sitting], editor: Editor, progress: Progress) -> list[ListResult]:
    progress.begin(f"Matching the list to {counted(len(sittings), 'session')}", 2 * len(sittings))
    found: dict[str, Alignment] = {}
    hinted: dict[str, dict[int, int]] = {}
    for _ in range(2):  # the second time, each session knows what the others made of its people
        votes, known = _votes(sittings, found, editor), _known_people(sittings, editor)
        for name, sitting in sittings.items():
            if (hints := _hints(name, sitting, votes, known, editor)) != hinted.get(name):
                found[name] = align(sitting.readings, editor.timeline(name), sitting.duration, hints)
                hinted[name] = hints
            progress.advance()

    outcomes = {
        name: ListResult(name, found[name].offset, [one.name for one in sittings[name].identities]) for name in found
    }
    proposals = [Proposal(name, *match) for name in found for match in _matches(sittings[name], found[name])]
    for proposal, verdict in zip(proposals, propose(editor, proposals), strict=True):
        outcome = outcomes[proposal.session]
        outcome.verdicts[verdict] += 1
        if verdict == "named":
            outcome.unmatched = [other for other in outcome.unmatched if other != proposal.identity.name]
    _note_parties(sittings, editor)
    return list(outcomes.values())


def _matches(sitting: Sitting, found: Alignment) -> list[tuple[int, Identity]]:
    pairs = zip(found.speakers, found.probability, strict=True)
    return [(speaker, sitting.identities[names.argmax()]) for speaker, names in pairs if names.max() >= _SURE]


_Votes = dict[int | None, dict[str, Counter[str]]]
"""For each person and each name that their speakers got, how many got it in each session."""


def _votes(sittings: Mapping[str, Sitting], found: Mapping[str, Alignment], editor: Editor) -> _Votes:
    votes: _Votes = defaultdict(lambda: defaultdict(Counter))
    for session, alignment in found.items():
        for number, identity in _matches(sittings[session], alignment):
            votes[editor.person_of[session, number]][identity.key][session] += 1
    return votes


def _known_people(sittings: Mapping[str, Sitting], editor: Editor) -> dict[int | None, str]:
    """The list's names that the archive has already, by person."""
    identities = (one for sitting in sittings.values() for one in sitting.identities)
    return {person: one.key for one in identities for person in editor.roster.bearers(one.name, one.official_id)}


def _hints(
    session: str, sitting: Sitting, votes: _Votes, known: Mapping[int | None, str], editor: Editor
) -> dict[int, int]:
    """The name that each speaker's person has already, or got in other sessions."""
    numbers = {identity.key: n for n, identity in enumerate(sitting.identities)}
    hints = {}
    for number in editor.timeline(session):
        if (person := editor.person_of[session, number]) is not None:
            elsewhere = {key: count.total() - count[session] for key, count in votes[person].items()}
            commonest = max(filter(elsewhere.get, elsewhere), key=elsewhere.__getitem__, default=None)
            if key := known.get(person) or commonest:
                hints[number] = numbers.get(key, UNLISTED)
    return hints


def _note_parties(sittings: Mapping[str, Sitting], editor: Editor) -> None:
    for session, sitting in sittings.items():
        for identity, party in sitting.parties.items():
            if len(bearers := editor.roster.bearers(identity.name, identity.official_id)) == 1:
                editor.set_party(bearers[0], party, session)
