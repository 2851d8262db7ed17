"""Finding and reading records."""

from collections.abc import Iterator
from functools import cache

from hemicycle.core.folders import files_at
from hemicycle.core.spreadsheet.sheets import WORKBOOK_SUFFIXES
from hemicycle.core.spreadsheet.tables import read_rows
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.identity.sources.records.akoma_ntoso import read_akoma_ntoso
from hemicycle.identity.sources.records.labels import from_labels, is_chair
from hemicycle.identity.sources.records.markup import parsed
from hemicycle.identity.sources.records.parlamint import Persons, persons_in, read_parlamint
from hemicycle.identity.sources.records.record import Record, RecordedSpeech

_XML, _SHEETS = (".xml", ".akn", ".tei"), (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_HEADINGS = {
    "name": ("speaker", "speaker name", "member", "who"),
    "text": ("speech", "content", "transcript"),
    "party": ("group",),
    "role": (),
    "official_id": ("member id", "speaker id"),
}


class RecordFiles:
    """One record, or those in a folder and below it. They are read when asked for, as a corpus may fill the memory."""

    def __init__(self, place: Location) -> None:
        if not place.exists():
            raise UsageError(f"{place} does not exist")
        found = files_at(place)
        self._is_single = found == [place]
        self.files = [
            file
            for file in found
            if self._is_single or (file.name.lower().endswith(_XML + _SHEETS) and not _is_aside(file))
        ]
        self._place, self._persons = place, cache(_persons_listed_in)

    def __iter__(self) -> Iterator[tuple[Location, Record]]:
        records = ((file, record) for file in self.files if (record := self.read(file)))
        if not (first := next(records, None)):
            raise UsageError(f"{self._place} holds no speeches as CSV (name,text), ParlaMint TEI or Akoma Ntoso")
        yield first
        yield from records

    def read(self, file: Location) -> Record | None:
        """None for XML without speeches, such as a corpus's list of persons. Raises if the file is malformed."""
        if not file.name.lower().endswith(_XML):
            return _read_sheet(file)
        root = parsed(file)
        if root.tag == "akomaNtoso":
            record = read_akoma_ntoso(root, file.name)
        else:
            record = read_parlamint(
                root, file.name, lambda: self._persons(_folder(file)) or self._persons(_folder(_folder(file)))
            )
        return record if record.speeches else None


def _read_sheet(file: Location) -> Record:
    """A row without a name goes on with the speech above."""
    speeches: list[RecordedSpeech] = []
    rows = read_rows(file.uri, _HEADINGS, ["name", "text"], may_be_empty=["name", "text"])
    for row, (name, presides) in zip(rows, from_labels([row.cells.get("name", "") for row in rows]), strict=True):
        text = row.cells.get("text", "")
        if not name and speeches:
            speeches[-1] = speeches[-1]._replace(text=f"{speeches[-1].text}\n{text}".strip())
        elif text or name:
            presides |= is_chair(row.cells.get("role", ""))
            place = row.place.removeprefix(file.uri.removesuffix(file.name))
            speeches.append(RecordedSpeech(name, text, place, presides, *map(row.cells.get, ("party", "official_id"))))
    return Record(file.name, speeches)


def _is_aside(file: Location) -> bool:
    """ParlaMint ships tables of metadata beside its sittings."""
    return file.name.endswith(("-meta.tsv", "-meta-en.tsv")) or "listperson" in file.name.lower()


def _folder(place: Location) -> Location:
    return Location(place.uri.removesuffix(place.name)[:-1] or "/")


def _persons_listed_in(folder: Location) -> Persons:
    lists = (name for name in folder.names() if "listperson" in name.lower() and name.lower().endswith(".xml"))
    return {who: person for name in lists for who, person in persons_in(parsed(folder / name)).items()}
