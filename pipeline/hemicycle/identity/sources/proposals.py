"""The one way in which an automatic source names speakers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hemicycle.identity.decisions.editor import Editor, Verdict
from hemicycle.identity.decisions.facts import Identity


@dataclass(frozen=True)
class Proposal:
    session: str
    speaker: int
    identity: Identity  # its `source` becomes `named_by`
    party: str | None = None  # at this sitting
    role: str | None = None


def propose(editor: Editor, proposals: Sequence[Proposal]) -> list[Verdict]:
    """A verdict for each proposal. Within one `editing` block they make one decision, which is undone as a whole.

    A user's decision or an erasure wins. Where another source has named the speaker otherwise, nothing changes, and
    `history.conflicts` lists the case. A speaker who has a name only through their voice is moved.
    """
    for session in dict.fromkeys(one.session for one in proposals):
        editor.timeline(session)
    votes: dict[int | None, Counter[str]] = defaultdict(Counter)
    people = [editor.person_of.get((one.session, one.speaker)) for one in proposals]
    for person, one in zip(people, proposals, strict=True):
        votes[person][one.identity.key] += 1
    verdicts: dict[int, Verdict] = {}
    # Where one person's speakers got two names, the better supported goes first, and keeps the person.
    # Ties keep their order, so that the sessions are read one after another.
    votes_behind = [
        max(votes[person].values()) - votes[person][one.identity.key]
        for person, one in zip(people, proposals, strict=True)
    ]
    for index in sorted(range(len(proposals)), key=votes_behind.__getitem__):
        one = proposals[index]
        verdicts[index] = editor.propose(speaker := (one.session, one.speaker), one.identity)
        if verdicts[index] == "named" and one.party:
            editor.set_party(editor.owner(speaker), one.party, one.session)
        if verdicts[index] == "named" and one.role:
            editor.set_role(editor.owner(speaker), one.session, one.role)
    return [verdicts[index] for index in range(len(proposals))]
