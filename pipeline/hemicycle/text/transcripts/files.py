"""Finding and reading the transcripts of sessions."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from hemicycle.core.folders import files_at
from hemicycle.core.labelling import Turns
from hemicycle.core.progress import log
from hemicycle.core.spreadsheet.sheets import decoded
from hemicycle.core.storage import Location
from hemicycle.core.wording import clock
from hemicycle.errors import UsageError
from hemicycle.interfaces.importer import Importer
from hemicycle.text.transcripts.cues import Cue, timed_words

KINDS = ("json", "vtt", "srt")  # in order of preference, as Whisper writes all three
_LANGUAGE_TAG = re.compile(r"\.[a-z]{2,3}(-\w+)?$")  # as in debate.en.vtt
_SPARE_SECONDS = 5  # how far past the end of its recording a transcript may run without a warning


def read_transcript(file: Location, data: bytes) -> list[Cue]:
    """The cues in a file's bytes. Raises a UsageError that names the file and the place."""
    from hemicycle.text.transcripts.subtitles import read_subtitles  # every run loads this module, and few need these
    from hemicycle.text.transcripts.whisper_json import read_whisper_json

    text, kind = decoded(data, str(file)), _kind(file)
    return read_whisper_json(text, str(file)) if kind == "json" else read_subtitles(text, kind, str(file))


class TranscriptFolder(Importer):
    """The transcripts in a folder and below it, or a single one."""

    option = "transcripts"
    replaces = "transcribe"
    noun = "transcript"

    def __init__(self, place: Location) -> None:
        if not place.exists():
            raise UsageError(f"--transcripts {place} does not exist")
        self.files = [file for file in files_at(place) if _kind(file) in KINDS and not file.name.endswith(".info.json")]
        if not self.files:
            raise UsageError(f"--transcripts {place} holds no .json, .vtt or .srt file")
        self._by_name: dict[str, list[Location]] = {}
        for file in self.files:
            stem = _plain(file.name.rpartition(".")[0])
            for name in {stem, _LANGUAGE_TAG.sub("", stem)}:
                self._by_name.setdefault(name, []).append(file)

    def named(self, name: str) -> list[Location]:
        """The files called NAME.json, NAME.en.srt and so on."""
        return self._by_name.get(_plain(name), [])

    def preferred(self, files: Collection[Location], session: str) -> Location:
        """The one of the best kind, where one without a language in its name comes first."""
        ranks = {file: (KINDS.index(_kind(file)), file.name.count(".")) for file in files}
        best = sorted(str(file) for file, rank in ranks.items() if rank == min(ranks.values()))
        if len(best) > 1:
            raise UsageError(f"Both {best[0]} and {best[1]} fit session {session}; keep one of them")
        return Location(best[0])

    def check(self, file: Location, data: bytes) -> None:
        read_transcript(file, data)

    def tabulate(self, file: Location, data: bytes, turns: Turns, seconds: float) -> Mapping[str, Mapping[str, object]]:
        words = timed_words(read_transcript(file, data), turns)
        if len(words) and words.start.max() > seconds + _SPARE_SECONDS:
            log.warning("%s runs to %s, but its recording ends at %s", file, clock(words.end.max()), clock(seconds))
        return {"words": words.table_columns()}


def _kind(file: Location) -> str:
    return file.name.rpartition(".")[2].lower()


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
