"""Naming from what the picture shows, whenever sessions, captions, portraits or the register are new."""

from collections.abc import Iterator, Sequence

import msgspec

from hemicycle.archive.entry import digest
from hemicycle.archive.writer import Writer
from hemicycle.core.progress import log
from hemicycle.core.wording import counted
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.claims import Source
from hemicycle.identity.decisions.facts import Disputed, Merged, Named
from hemicycle.identity.decisions.log import Decision, Log
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.edit import editing
from hemicycle.identity.sources.captions.naming import name_speakers, read_names
from hemicycle.identity.sources.captions.table import tabulate_people
from hemicycle.identity.sources.portraits.naming import name_people
from hemicycle.identity.sources.portraits.store import Portrait, comparable, read_portraits, sitter, write_portraits

_SEEN = "state/people/on_screen.json"  # by session, the labels, captions and register that were last used


def name_from_screen(archive: Writer) -> list[Change]:
    """Apply captions, and then the remembered portraits. Names that were undone stay away."""
    finished, portraits = archive.finished_keys(), read_portraits(archive)
    captions = {session: archive.catalog[session].keys.published.get("captions") for session in finished}
    if not (portraits or any(captions.values())):
        return []
    decisions = read_log(archive)
    versions = {session: digest(key, captions[session], decisions.register_number) for session, key in finished.items()}
    seen = _seen(archive)
    if not (new := [session for session, version in versions.items() if seen.get(session) != version]):
        return []
    changes = []
    if captioned := [session for session in new if captions[session]]:
        refused = {
            (session, key) for one, keys in _undone(decisions, "captions") for session in _sessions(one) for key in keys
        }
        with editing(archive, "captions") as editor:
            count = name_speakers(editor, read_names(archive, editor.roster, captioned), refused)
            editor.describe(f"Named {counted(count, 'speaker')} from captions")
        tabulate_people(archive, editor.roster)
        changes.append(editor.change)
    if _still_of_use(archive, portraits):
        people = {
            (person, key) for one, keys in _undone(decisions, "portraits") for person in _people(one) for key in keys
        }
        with editing(archive, "portraits") as editor:
            editor.describe(_recognised(name_people(editor, portraits, people)))
        changes.append(editor.change)
    archive.lease.confirm()
    (archive.root / _SEEN).write(msgspec.json.encode(versions))
    return [change for change in changes if change.number]


def add_portraits(archive: Writer, new: Sequence[Portrait]) -> tuple[Change, list[str], list[str]]:
    """Remember portraits, in place of any with the same labels, and name people from them.

    Also returns the labels that are nobody's so far, and the names that the register lacks, if there is one.
    """
    labels = {one.label for one in new}
    with editing(archive, "portraits") as editor:
        kept = _still_of_use(archive, [one for one in read_portraits(archive) if one.label not in labels])
        editor.describe(_recognised(name_people(editor, [*kept, *new], ())))
    write_portraits(archive, [*kept, *(one._replace(decision=editor.change.number or 0) for one in new)])
    roster = editor.roster
    sitters = {one.label: sitter(one, roster) for one in new}
    outsiders = {who.name for who in sitters.values() if who and roster.register and not roster.member(who)}
    return editor.change, [label for label, who in sitters.items() if not who], sorted(outsiders)


def _still_of_use(archive: Writer, portraits: Sequence[Portrait]) -> list[Portrait]:
    usable = comparable(archive, portraits)
    if lost := len(portraits) - len(usable):
        log.warning(
            "The face model has changed, which leaves %s out of use. Give them again with `hemicycle name --portraits`",
            counted(lost, "portrait"),
        )
    return usable


def _recognised(count: int) -> str:
    return f"Recognised {count:,} {'person' if count == 1 else 'people'} from portraits"


def _seen(archive: Writer) -> dict[str, str]:
    try:
        return msgspec.json.decode((archive.root / _SEEN).read(), type=dict[str, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def _undone(decisions: Log, source: Source) -> Iterator[tuple[Decision, set[str]]]:
    """A source's decisions that were taken back, each with the keys of the names that it gave."""
    for decision in (decisions.decisions[number - 1] for number in decisions.undone):
        if decision.source == source:
            yield decision, {fact.identity.key for fact in decision.facts if isinstance(fact, Named | Disputed)}


def _sessions(decision: Decision) -> set[str]:
    return {*decision.recordings, *(fact.session for fact in decision.facts if isinstance(fact, Disputed))}


def _people(decision: Decision) -> set[int]:
    return {fact.person for fact in decision.facts} | {
        fact.other for fact in decision.facts if isinstance(fact, Merged)
    }
