"""Finding where a file that replaces a session's has the sound of the session's earlier files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property

from msgspec.structs import replace

from hemicycle.archive.entry import Entry, Erasure, SourceFile
from hemicycle.archive.outline import Outline, fits_turns, same_sound
from hemicycle.archive.outline_store import OutlineStore
from hemicycle.archive.reader import Archive
from hemicycle.core.intervals import seconds
from hemicycle.core.progress import log
from hemicycle.core.time_maps import UNCHANGED, TimeMap, chained, covered
from hemicycle.core.wording import clock
from hemicycle.errors import TransientError
from hemicycle.identity.decisions.log import Log
from hemicycle.identity.decisions.sessions import StoredPart
from hemicycle.identity.decisions.state import read_log
from hemicycle.media.recording import Recording
from hemicycle.runs.inputs.recognise import ProbedInput


class HeldBack(TransientError):
    """The session stays as it is until the user says whether its changed file is the same recording."""


@dataclass(frozen=True)
class Replacer:
    archive: Archive
    same: Collection[str] = ()  # the sessions whose changed file the user has said to be the same recording
    new: Collection[str] = ()  # or another one

    def replacing(self, seen: ProbedInput, outline: Outline | None, old: Entry) -> ProbedInput:
        """The input, with a map from each of the session's earlier files, and the erasures that these carry over.

        Raises HeldBack if decisions are at stake, and neither the sound nor the user tells what has changed.
        """
        if old.erasure.whole:
            return changed(seen, replaces=old.session)
        decided = self._log.recordings(old.session)
        direct = {one: self._by_outline(one, outline) for one in {old.identity, *old.earlier} - {seen.fingerprint}}
        if _heard(seen.recording) != _heard(old.recording):  # another track of one sitting may be quite unlike it
            direct = {one: same or None for one, same in direct.items()}
        if (last := direct[old.identity]) is None:
            last = self._without_outline(old, outline)
        if last is None and any(same is None and one in decided for one, same in direct.items()):
            raise HeldBack(
                f"it has changed, and its sound does not tell whether it is still the recording of {old.session}, so "
                f"that session is left as it was. Add --same-recording {old.session} to keep its names, corrections "
                f"and erasures, or --new-recording {old.session} to start afresh"
            )
        maps = {one: same or chained(old.earlier.get(one, UNCHANGED), last or []) for one, same in direct.items()}
        entry = replace(old, file=SourceFile("", "", seen.fingerprint), earlier=maps, erasure=Erasure())
        _report(old.session, [entry.shared_with(one) for one in decided])
        erasure = replace(self._log.with_erasures(entry).erasure, is_pending=False)  # it has no features yet
        return changed(seen, replaces=old.session, earlier=maps, erasure=erasure)

    @cached_property
    def _log(self) -> Log:
        return read_log(self.archive)

    def _by_outline(self, identity: str, new: Outline | None) -> TimeMap | None:
        """The map from the file with this identity; None if the outlines cannot tell."""
        if not (new and (old := OutlineStore(self.archive.root).read(identity))):
            return None
        return same_sound(old, new) or ([] if old.is_telling and new.is_telling else None)

    def _without_outline(self, old: Entry, new: Outline | None) -> TimeMap | None:
        """The map from the session's last file, by the user's word or else by its turns; None if neither tells."""
        if old.session in self.same or old.session in self.new:
            return UNCHANGED if old.session in self.same else []
        turns = [turn.span for turn in StoredPart(self.archive, old.part).found(old.session)]
        return [(0.0, old.recording.duration, 0.0)] if new and fits_turns(new, turns) else None


def _heard(recording: Recording) -> tuple[int, int | None] | None:
    return (recording.sound.track, recording.sound.channel) if recording.sound else None


def _report(session: str, maps: Sequence[TimeMap]) -> None:
    """`maps` are from the versions on which decisions were made."""
    if all(same == UNCHANGED for same in maps):
        return
    if kept := covered([piece for same in maps if same != UNCHANGED for piece in same]):
        log.warning("Session %s has changed; decisions hold in the %s that are the same", session, clock(seconds(kept)))
    elif UNCHANGED not in maps:
        log.warning("Session %s has a new recording, so it is named afresh, unless the old one is put back", session)
