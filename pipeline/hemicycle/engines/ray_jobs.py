"""Whole runs as jobs on a Ray cluster, through its Jobs API."""

import asyncio
import logging
import os
import shlex
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import aiohttp
import requests
from ray.exceptions import AuthenticationError
from ray.job_submission import JobDetails, JobStatus, JobSubmissionClient

from hemicycle.errors import TransientError, UsageError

_PREFIX = "hemicycle-"
_CONNECT_SECONDS = 10
_TALKATIVE_LOGGERS = ("ray", "ray.dashboard.modules.dashboard_sdk", "ray.dashboard.modules.job.sdk")


@dataclass(frozen=True)
class Enclosure:
    """An argument that travels as a file, since Ray shows and logs a job's command line."""

    content: bytes
    as_path: bool  # the command is given the file's name, instead of its content


@dataclass(frozen=True, order=True)
class SubmittedJob:
    job: str
    status: str
    started_at: datetime | None
    ended_at: datetime | None
    exit_status: int | None


class Jobs:
    def __init__(self, address: str) -> None:
        self.address = address if "://" in address else f"http://{address}"
        if "@" in address or not self.address.startswith(("http://", "https://")):
            raise UsageError("--address is the head's dashboard, such as http://127.0.0.1:8265")
        for talker in _TALKATIVE_LOGGERS:
            logging.getLogger(talker).setLevel(logging.ERROR)
        try:  # Ray asks for a token before it looks whether anyone is there
            answer = requests.get(f"{self.address.rstrip('/')}/api/version", timeout=_CONNECT_SECONDS)
        except requests.RequestException as error:
            raise UsageError(
                f"The Jobs API at {self.address} cannot be used: nothing answers there. Is the cluster running, and "
                "is the tunnel to its dashboard open?"
            ) from error
        if answer.status_code == HTTPStatus.NOT_FOUND:
            raise UsageError(f"What answers at {self.address} is not a Ray dashboard; check the address and its port")
        # Ray lets its variables win over the address that it is given.
        with self._explained(), patch.dict(os.environ, RAY_API_SERVER_ADDRESS=self.address):
            self._client = JobSubmissionClient(self.address)

    def submit(self, command: Sequence[str | Enclosure]) -> str:
        job = f"{_PREFIX}{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}"
        with TemporaryDirectory() as folder, self._explained():
            words = [_spelt(word, Path(folder, f"argument-{index}")) for index, word in enumerate(command)]
            enclosed = {"working_dir": folder} if any(Path(folder).iterdir()) else None
            return str(self._client.submit_job(entrypoint=" ".join(words), submission_id=job, runtime_env=enclosed))

    def follow(self, job: str, show: Callable[[str], None]) -> int:
        """Show the job's log from its start until it ends, and return its exit status."""

        async def relay() -> None:
            async for text in self._client.tail_job_logs(job):
                show(text)

        self._details(job)
        with self._explained(job):
            asyncio.run(relay())
        details = self._details(job)
        if not details.status.is_terminal():
            raise self._lost(job)
        if details.status == JobStatus.STOPPED:
            raise TransientError(f"{job} was stopped; submit the same run to resume it")
        if details.driver_exit_code not in (0, 1, 2):
            cause = (details.message or "").partition("\n")[0].partition(", last available logs")[0]
            raise TransientError(f"{job} ended early ({cause}); submit the same run to resume it")
        return int(details.driver_exit_code)

    def stop(self, job: str) -> bool:
        """Whether it was still running."""
        self._details(job)
        with self._explained():
            return bool(self._client.stop_job(job))

    def listed(self) -> list[SubmittedJob]:
        """Hemicycle's jobs, oldest first."""
        with self._explained():
            jobs = [job for job in self._client.list_jobs() if (job.submission_id or "").startswith(_PREFIX)]
        return sorted(
            SubmittedJob(
                str(job.submission_id),
                job.status.value.lower(),
                _moment(job.start_time),
                _moment(job.end_time),
                job.driver_exit_code,
            )
            for job in jobs
        )

    def _details(self, job: str) -> JobDetails:
        with self._explained(job):
            try:
                return self._client.get_job_info(job)
            except RuntimeError as error:
                raise UsageError(f"{self.address} has no job {job}; `hemicycle submit --list` shows them") from error

    @contextmanager
    def _explained(self, job: str | None = None) -> Iterator[None]:
        try:
            yield
        except AuthenticationError as error:
            raise UsageError(
                f"{self.address} wants its token. Put what `ray get-auth-token` prints on the head in "
                "RAY_AUTH_TOKEN, or in a file that RAY_AUTH_TOKEN_PATH names"
            ) from error
        except (OSError, RuntimeError, aiohttp.ClientError) as error:
            if job:
                raise self._lost(job) from error
            raise UsageError(f"The Jobs API at {self.address} cannot be used: {error}") from error

    def _lost(self, job: str) -> TransientError:
        return TransientError(f"The connection to {self.address} was lost. The run may go on: try --follow {job}")


def _moment(milliseconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds else None


def _spelt(word: str | Enclosure, file: Path) -> str:
    """The word as the job's shell is to read it."""
    if isinstance(word, str):
        return shlex.quote(word)
    file.write_bytes(word.content)
    return file.name if word.as_path else f'"$(cat {file.name})"'
