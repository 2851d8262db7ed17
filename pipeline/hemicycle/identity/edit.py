"""Opening an archive's people for changes, and keeping the changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from hemicycle.archive.part import Part
from hemicycle.archive.writer import Writer
from hemicycle.core.intervals import Timeline
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.claims import Claim
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.records import Page, Records, claims_on
from hemicycle.identity.linking.stage import link

_TIMELINES_KEPT = 256


@contextmanager
def editing(archive: Writer) -> Iterator[Editor]:
    """Nothing is written unless the whole block succeeds."""
    link(archive)  # in case a run was killed before it had
    records, catalog, finished = Records(archive), archive.catalog, archive.finished_keys()
    ledger, roster = records.ledger(), records.roster()
    roster.highest_id = max(roster.highest_id, ledger.highest_id)
    part = cache(lambda name: Part(archive, name))
    pages = cache(lambda name: records.pages("decisions", name))

    @lru_cache(_TIMELINES_KEPT)
    def timeline(session: str) -> Timeline:
        if session not in finished:
            raise UsageError(f"{archive.root} has no finished session {session!r}")
        return part(catalog[session].part).timeline(session)

    def decisions(session: str) -> list[Claim]:
        return claims_on(catalog[session], pages(catalog[session].part), roster)

    rows = archive.table("speakers").select(["session", "speaker", "person", "linked_by", "seconds"]).to_pydict()
    speakers = zip(zip(rows.pop("session"), rows.pop("speaker"), strict=True), *rows.values(), strict=True)
    editor = Editor(roster, speakers, timeline, decisions)
    yield editor

    if editor.decisions:  # marked first, so that a later link takes up whatever gets written
        ledger.linked |= dict.fromkeys(editor.decisions, "")
        records.write_ledger(ledger)
    records.write_roster(roster)
    for name, sessions in catalog.by_part(editor.decisions).items():
        changes = {session: Page(catalog[session].identity, editor.decisions[session]) for session in sessions}
        records.write_pages("decisions", name, changes)
    link(archive)
