"""`hemicycle.run`"""

import os
from collections.abc import Iterable
from typing import Literal, SupportsIndex, Unpack

from hemicycle.api.arguments import Day, ProgressCallback, Sessions, day_of, progress_to, session_ids, whole
from hemicycle.api.settings import SettingKeywords
from hemicycle.core.storage import Place
from hemicycle.engines import open_engine
from hemicycle.runs.driver import run as driver
from hemicycle.runs.driver.request import Request, Summary


def run(
    inputs: Place | Iterable[Place] = (),
    *,
    out: Place,
    config: Place | None = None,
    models: Place | None = None,
    engine: Literal["local", "ray", "dask"] = "local",
    address: str | None = None,
    workers: SupportsIndex | None = None,
    relabel: bool = False,
    reextract: bool = False,
    retry_failed: bool = False,
    drop_failures: bool = False,
    same_recording: Sessions = (),
    new_recording: Sessions = (),
    sessions: Sessions = (),
    since: Day = None,
    until: Day = None,
    transcripts: Place | None = None,
    progress: ProgressCallback | None = None,
    **settings: Unpack[SettingKeywords],
) -> Summary:
    """`hemicycle run`, with its options as keywords. Inputs that fail are listed in the summary, and raise nothing."""
    request = Request.of(
        [inputs] if isinstance(inputs, str | os.PathLike) else inputs,
        out,
        dict(settings),
        config,
        models,
        relabel=relabel,
        reextract=reextract,
        retry_failed=retry_failed,
        drop_failures=drop_failures,
        same_recording=session_ids(same_recording),
        new_recording=session_ids(new_recording),
        sessions=session_ids(sessions),
        since=day_of(since),
        until=day_of(until),
        transcripts=transcripts,
    )
    with open_engine(engine, address, whole(workers)) as opened:
        return driver.run(request, opened, progress_to(progress))
