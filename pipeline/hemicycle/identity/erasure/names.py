"""Finding every spelling of a forgotten person's name in the log, and deleting it there."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from hemicycle.core.intervals import common, seconds, united
from hemicycle.core.time_maps import carried
from hemicycle.identity.decisions.claims import SpeakerClaim, TurnEdit
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Apart, Disputed, Fact, Identity, Merged, Named, Party, Role, name_key
from hemicycle.identity.decisions.log import Decision, Log
from hemicycle.identity.decisions.reference_voices import read_reference_voices
from hemicycle.identity.register.members import Member, Register


def spellings(log: Log, ids: Collection[int], identity: Identity | None) -> list[Identity]:
    """The person's name, the others that any register gave them, and the earlier ones that are much like it.

    A portrait or a caption may still bear any of these. `ids` are all that the person ever had.
    """
    if not identity:
        return []
    members = filter(None, (_member_in(decision, identity) for decision in log.decisions))
    registered = {Identity(term.name, "user", None, member.official_id) for member in members for term in member.terms}
    given = {fact.identity for fact in _names(log) if fact.person in ids and fact.identity.name != identity.name}
    others = _names_besides(log, ids)
    earlier = (
        name
        for name in given
        if get_close_matches(name_key(name.name), [name_key(identity.name)])
        and not (log.roster.member(name) or any(map(name.is_same, others)))
    )
    return [identity, *sorted(registered, key=str), *sorted(earlier, key=str)]


def misspelt_people(editor: Editor, ids: Collection[int]) -> set[int]:
    """People with no speech now, whose name is much like the forgotten one, and who were only ever given its time."""
    log, catalog, names = editor.log, editor.archive.catalog, _names(editor.log)
    own = {name_key(fact.identity.name) for fact in names if fact.person in ids}
    silent = (fact for fact in names if not editor.speakers_of[editor.roster.resolve(fact.person)])
    alike = {fact.person for fact in silent if get_close_matches(name_key(fact.identity.name), own)} - {*ids}
    inside, outside = set[int](), set(read_reference_voices(editor.archive))
    for decision in log.decisions if alike else ():
        for session, recording in decision.recordings.items():
            heard = united(span for one in editor.decision.erased.get(session, ()) for span in one.spans)
            for claim in log.decoded(decision, session):
                if isinstance(claim, SpeakerClaim | TurnEdit) and claim.person in alike:
                    erased = common(carried(claim.spans, catalog[session].shared_with(recording)), heard)
                    (inside if seconds(erased) >= seconds(claim.spans) / 2 else outside).add(claim.person)
    return inside - outside


def strike(
    log: Log, people: Collection[int], sessions: Collection[str] = (), identities: Sequence[Identity] = ()
) -> None:
    """Delete all that any decision says of these people and sessions, and their names wherever nobody else has them."""
    roster, others = log.roster, _names_besides(log, people)
    names = {fact.identity for fact in _names(log) if fact.person in people}
    names |= {*identities, *map(roster.canonical, names)}
    struck = [name for name in names if not any(map(name.is_same, others))]
    struck_spellings = {name.name for name in names} - {known.name for known in others}

    def goes(fact: Fact) -> bool:
        if fact.person in people or (isinstance(fact, Merged | Apart) and fact.other in people):
            return True
        if isinstance(fact, Party | Role | Disputed) and fact.session in sessions:
            return True
        if not isinstance(fact, Named | Disputed):
            return False
        identity = roster.canonical(fact.identity)
        is_present = identity == roster.identity(roster.resolve(fact.person))
        return not is_present and (fact.identity.name in struck_spellings or any(map(identity.is_same, struck)))

    for decision in log.decisions:
        decision.facts = [fact for fact in decision.facts if not goes(fact)]
        for by_session in (decision.claims, decision.erased, decision.recordings):
            for session in sessions:
                by_session.pop(session, None)


def strike_member(log: Log, identity: Identity) -> None:
    """Delete the person's rows from every register that the log holds."""
    for decision in log.decisions:
        if decision.register and (member := _member_in(decision, identity)):
            decision.register = [other for other in decision.register if other is not member]


def _names(log: Log) -> list[Named]:
    """Every name that was ever given, undone or not."""
    return [fact for decision in log.decisions for fact in decision.facts if isinstance(fact, Named)]


def _names_besides(log: Log, people: Collection[int]) -> list[Identity]:
    """The present names of everyone else."""
    return [record.identity for person, record in log.roster.people.items() if record.identity and person not in people]


def _member_in(decision: Decision, identity: Identity) -> Member | None:
    return Register(decision.register).find(identity.name, identity.official_id) if decision.register else None
