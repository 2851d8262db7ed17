"""What an archive remembers about people, apart from its tables, which are made from these."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from hemicycle.archive.entry import Entry
from hemicycle.archive.migrations import FIRST_SPACE
from hemicycle.archive.writer import Writer
from hemicycle.core.rows import Array, pack, unpack
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.claims import Claim
from hemicycle.identity.decisions.roster import Roster

T = TypeVar("T")

ClaimStore = Literal["decisions", "links"]
"""What users have decided about each session's speakers, and whom the other speakers were last linked to."""


class Page(Struct, frozen=True):
    """The claims on one session. They mean nothing for another recording under the same id."""

    recording: str  # the `identity` of its entry
    claims: list[Claim]
    voice_model: str = ""  # that made the links


class Ledger(Struct):
    """How far the tables are up to date. It is written last, so whatever a killed writer left undone shows here."""

    linked: dict[str, str] = {}  # each session, and the key of the labels that were linked
    tabulated: str = ""
    highest_id: int = 0


@dataclass(frozen=True)
class Records:
    archive: Writer

    def roster(self) -> Roster:
        return self._read("roster", Roster) or Roster()

    def write_roster(self, roster: Roster) -> None:
        self._write("roster", roster)

    def ledger(self) -> Ledger:
        return self._read("ledger", Ledger) or Ledger()

    def write_ledger(self, ledger: Ledger) -> None:
        self._write("ledger", ledger)

    def pages(self, store: ClaimStore, part: str) -> dict[str, Page]:
        return self._read(f"{store}/{part}", dict[str, Page]) or {}

    def write_pages(self, store: ClaimStore, part: str, changes: Mapping[str, Page | None]) -> None:
        old = self.pages(store, part)
        new = {session: page for session, page in sorted((old | dict(changes)).items()) if page and page.claims}
        if new != old:
            self._write(f"{store}/{part}", new)

    def references(self) -> dict[int, Array]:
        """By person, the voiceprint of their reference clips, if the archive's present voice model made it."""
        if not self._references.exists():
            return {}
        arrays, roster = unpack(self._references.read()), self.roster()
        if arrays["voice_model"] != self.voice_model:
            return {}
        return dict(zip(map(roster.resolve, arrays["people"].tolist()), arrays["voiceprints"], strict=True))

    def write_references(self, voiceprints: Mapping[int, Array]) -> None:
        self.archive.lease.confirm()
        if not voiceprints:
            self._references.delete()
            return
        arrays = {
            "people": list(voiceprints),
            "voiceprints": list(voiceprints.values()),
            "voice_model": self.voice_model,
        }
        self._references.write(pack({name: np.array(values) for name, values in arrays.items()}))

    @property
    def voice_model(self) -> str:
        """Equal for voiceprints that can be compared."""
        if not (recipe := self.archive.recipe):
            return ""
        space = recipe.method_with({}).space("voice")
        return (recipe.voice_sha256 or recipe.method) + ("" if space == FIRST_SPACE else f"@{space}")

    @property
    def _references(self) -> Location:
        return self.archive.root / "private/references.npz"

    def _read(self, name: str, kind: type[T]) -> T | None:
        file = self.archive.root / f"state/people/{name}.json"
        try:
            return msgspec.json.decode(file.read(), type=kind)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError as error:
            raise UsageError(f"{file} is damaged: {error}") from error

    def _write(self, name: str, value: object) -> None:
        self.archive.lease.confirm()
        (self.archive.root / f"state/people/{name}.json").write(msgspec.json.encode(value))


def claims_on(entry: Entry, pages: Mapping[str, Page], roster: Roster) -> list[Claim]:
    """Those that apply to the session's recording, with merged people under their present ids."""
    page = pages.get(entry.session)
    return roster.resolved(page.claims) if page and page.recording == entry.identity else []
