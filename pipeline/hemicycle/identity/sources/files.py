"""Naming from a user's file. Each file is one decision."""

from pathlib import PurePath
from typing import NamedTuple

from hemicycle.core.progress import Progress, counted
from hemicycle.identity.edit import Change, Target, editing
from hemicycle.identity.sources.assignments import apply_file
from hemicycle.identity.sources.lists.naming import ListResult, apply_list
from hemicycle.identity.sources.lists.reading import read_list


class ListOutcome(NamedTuple):
    change: Change
    sessions: list[ListResult]


def name_from_assignments(archive: Target, path: str, session: str | None) -> Change:
    with editing(archive) as editor:
        apply_file(path, session, editor)
    return editor.change


def name_from_list(archive: Target, path: str, session: str | None, progress: Progress) -> ListOutcome:
    with editing(archive, "list") as editor:
        results = apply_list(read_list(path, session, editor.archive), editor, progress)
        named = sum(result.verdicts["named"] for result in results)
        editor.describe(f"Named {counted(named, 'speaker')} from {PurePath(path).name}")
    return ListOutcome(editor.change, results)
