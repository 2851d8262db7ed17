"""Thread: join a session's features into threads, and store their partial scatters."""

from hemicycle.runs.stages.job import Job


def thread(job: Job) -> None:
    scatters = job.method.thread(job.work.read_features(job.entry), job.settings)
    job.work.write_scatters(job.entry.scatter_key, scatters)
