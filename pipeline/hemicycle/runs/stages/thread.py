"""Thread: join a session's features into threads, and store their partial scatters."""

from hemicycle.runs.stages.job import Job


def thread(job: Job) -> None:
    """A task. The scatters are stored under `Entry.scatter_key`."""
    scatters = job.method.thread(job.store.read_features(job.entry))
    job.store.write_scatters(job.entry.scatter_key, job.method.tagged(scatters))
