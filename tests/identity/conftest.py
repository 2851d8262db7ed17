import shutil
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pytest

from hemicycle import open_archive
from hemicycle.archive.writer import writing
from hemicycle.core.storage import Location
from hemicycle.identity.linking.stage import link
from tests.made_up import command, turns_of
from tests.population import Population
from tests.simulated import Sitting


@dataclass
class Chamber:
    """An archive whose labels a test dictates. A turn is (start, end, speaker, voice)."""

    path: Path
    population: Population = field(default_factory=lambda: Population(40))

    def label(self, session, *turns, day=None, linked=True):
        rows = turns_of(*[(start, end, speaker, 0.9) for start, end, speaker, _ in turns])
        sitting = Sitting(session, rows, max([600, *rows.end.tolist()]), day=day)
        voices = {speaker: voice for *_, speaker, voice in turns}
        self.population.publish(self.path, [self.population.speaking(sitting, voices) if turns else sitting])
        if linked:
            self.link()

    def hear(self, session, *voices, **options):
        """The voices in turn, for 30 s each, numbered from 1."""
        self.label(session, *[(30 * n, 30 * n + 30, n + 1, voice) for n, voice in enumerate(voices)], **options)

    def link(self):
        with writing(self.path) as archive:
            link(archive)

    def name(self, *arguments, status=0):
        return command("name", self.path, *arguments, status=status).output

    def file(self, text, name="names.csv"):
        (path := self.path.parent / name).write_text(text, encoding="utf-8")
        return path

    def rows(self, table, session=None):
        return open_archive(self.path).table(table, session and [session]).to_pylist()

    def people(self, session):
        return [row["person"] for row in self.rows("speakers", session)]

    def names(self, session):
        names = {row["person"]: row["name"] for row in self.rows("people")}
        return [names.get(person) for person in self.people(session)]

    def said(self, session):
        names = dict(zip((row["speaker"] for row in self.rows("speakers", session)), self.names(session), strict=True))
        return [(turn["start"], turn["end"], names[turn["speaker"]]) for turn in self.rows("turns", session)]

    def stamps(self):
        files = (path for path in self.path.rglob("*") if path.is_file())
        return {str(path.relative_to(self.path)): (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def chamber(tmp_path):
    return Chamber(tmp_path / "archive")


@pytest.fixture
def two_days(chamber):
    chamber.hear("monday", 0, 1, 2)
    chamber.hear("tuesday", 2, 3, 0)
    return chamber


class Killed(BaseException):
    pass


@pytest.fixture
def killed_at_each_write(tmp_path, monkeypatch):
    """Yields with the archive as the action leaves it if it dies at each write in turn. In the end it has finished."""
    write = Location.write

    def attempts(archive, action):
        before = shutil.copytree(archive, tmp_path / "before")
        for allowed in count():
            shutil.rmtree(archive)
            shutil.copytree(before, archive)
            writes = count()

            def mortal(file, data, writes=writes, allowed=allowed):
                if "leases" not in file.uri and next(writes) == allowed:
                    raise Killed
                write(file, data)

            with monkeypatch.context() as patch:
                patch.setattr(Location, "write", mortal)
                try:
                    action()
                    return
                except Killed:
                    pass
            yield

    return attempts
