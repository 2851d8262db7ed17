"""A decision as a user types it, on the command line or in Python."""

from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.facts import Identity, tidy_name
from hemicycle.identity.edit import Target, editing
from hemicycle.identity.operations import times
from hemicycle.identity.sources.assignments import Assignment, Spot


def place_of(
    session: str | None, speaker: int | None, at: float | None, start: float | None, end: float | None
) -> Spot | None:
    if (start is None) != (end is None):
        raise UsageError("--from and --to go together")
    if sum(way is not None for way in (speaker, at, start)) != bool(session):
        raise UsageError("Give --session with one of --speaker, --at, or --from and --to")
    return Spot(session, speaker, at if start is None else start, end) if session else None


def assign(
    archive: Target,
    name: str | None,
    person: str | None,
    spot: Spot | None,
    party: str | None,
    official_id: str | None,
    overlap: bool,
) -> Change:
    """Say who is at a spot, or name a person, or set a party. An empty `party` removes it."""
    name, party = tidy_name(name or ""), party and tidy_name(party)
    if not (name or party is not None or (spot and person)):
        raise UsageError("Give a NAME")
    if official_id and not name:
        raise UsageError("--official-id needs the NAME too")
    if spot and name and person:
        raise UsageError("Say who it is by NAME or by --person, not both")
    if overlap and not (spot and spot.is_stretch):
        raise UsageError("--overlap needs --from and --to")
    identity = Identity(name, "user", None, official_id) if name else None
    with editing(archive) as editor:
        if spot and spot.is_stretch and spot.span:
            wording = f"Gave {times(spot.span, spot.session)}{', as an overlap,' * overlap} to "
        elif spot and (name or person):
            wording = f"Named speaker {spot.speaker(editor)[1]} of {spot.session} as "
        else:
            wording = "Named " if name else "Set the party of " if party else "Removed the party of "
        editor.describe(wording, Assignment(spot, person, identity, party, overlap).apply(editor))
    return editor.change
