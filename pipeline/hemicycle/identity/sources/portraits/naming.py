"""Comparing portraits with the faces that were seen speaking."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.linking.faceprints import read_faceprints
from hemicycle.identity.sources.portraits.matching import match_portraits
from hemicycle.identity.sources.portraits.store import Portrait, comparable, sitter


class Resemblance(NamedTuple):
    person: int
    identity: Identity
    cosine: float
    is_sure: bool


def resemblances(editor: Editor, portraits: Sequence[Portrait]) -> list[Resemblance]:
    """For each person, the sitter whom they resemble, if any. Each side's embeddings are averaged."""
    portraits = [one for one in comparable(editor.archive, portraits) if one.decision not in editor.log.undone]
    if not portraits:
        return []
    sitters: dict[str, Identity] = {}
    photographed: dict[str, list[Array]] = defaultdict(list)
    for portrait in portraits:
        if identity := sitter(portrait, editor.roster):
            sitters.setdefault(identity.key, identity)
            photographed[identity.key].append(portrait.embedding)
    filmed: dict[int, Array] = {}
    for speaker, faceprint in read_faceprints(editor.archive).items():
        if person := editor.person_of.get(speaker):
            filmed[person] = filmed.get(person, 0) + faceprint
    if not (filmed and sitters):
        return []
    means = unit(np.array([np.mean(own, 0) for own in photographed.values()]))
    people, identities = list(filmed), list(sitters.values())
    matches = match_portraits(unit(np.array(list(filmed.values()))), means)
    return [Resemblance(people[one.face], identities[one.portrait], one.cosine, one.is_sure) for one in matches]


def name_people(editor: Editor, portraits: Sequence[Portrait], refused: Collection[tuple[int, str]]) -> int:
    """Name the sure matches, apart from the `refused` (person, identity key). Returns how many have the name."""
    people = (editor.roster.resolve(one.person) for one in editor.roster.disputes.values())
    disputed = {person for person in people if not editor.roster.identity(person)}
    sure = (one for one in resemblances(editor, portraits) if one.is_sure and one.person not in disputed)
    return sum(
        editor.name_recognised(one.person, one.identity)
        for one in sure
        if (one.person, one.identity.key) not in refused
    )
