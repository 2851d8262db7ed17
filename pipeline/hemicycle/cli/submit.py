"""hemicycle submit"""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hemicycle.cli.machine import json_option, show_json
from hemicycle.cli.run import run
from hemicycle.core.addresses import is_web

if TYPE_CHECKING:
    from hemicycle.engines.ray_jobs import Enclosure

_INTERRUPTED = 130  # as a shell reports Ctrl-C


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[INPUT]... --out ARCHIVE [RUN OPTIONS]")
@click.option(
    "--address",
    metavar="URL",
    default="http://127.0.0.1:8265",
    envvar="RAY_API_SERVER_ADDRESS",
    show_default=True,
    show_envvar=True,
    help="The dashboard of the cluster's head.",
)
@click.option("--detach", is_flag=True, help="Print the job's id, and leave it running.")
@click.option("--follow", metavar="JOB", help="Come back to a job.")
@click.option("--stop", metavar="JOB", help="Stop a job. Submitting the same run again resumes it.")
@click.option("--list", "listing", is_flag=True, help="Show the jobs that were submitted.")
@json_option
def submit(
    arguments: tuple[str, ...],
    address: str,
    detach: bool,
    follow: str | None,
    stop: str | None,
    listing: bool,
    as_json: bool,
) -> None:
    """Send a run to a Ray cluster, and follow it.

    It takes the inputs and options of `hemicycle run`, and returns the run's exit status. Ctrl-C leaves the run going.
    The --config file is sent along; every other path must be one that the cluster sees. The cluster's token is read
    from RAY_AUTH_TOKEN, the file at RAY_AUTH_TOKEN_PATH, or ~/.ray/auth_token.
    """
    from hemicycle.engines import require

    if sum(map(bool, (arguments, follow, stop, listing))) != 1:
        raise click.UsageError("Give either a run, --follow, --stop or --list.")
    if as_json and (follow or stop):
        raise click.UsageError("--json goes with a run or with --list.")
    require("ray")
    from hemicycle.engines.ray_jobs import Jobs

    command = [*_command(arguments), *["--json"] * as_json] if arguments else []
    jobs = Jobs(address)
    if listing and as_json:
        show_json(jobs.listed())
    elif listing:
        for listed in jobs.listed():
            click.echo(f"{listed.job}  {listed.status}")
    elif stop:
        click.echo(f"Stopping {stop}" if jobs.stop(stop) else f"{stop} had ended already")
    elif detach and command:
        click.echo(job := jobs.submit(command))
        _show_ways_back(address, job)
    else:
        job = follow or jobs.submit(command)
        try:
            raise SystemExit(jobs.follow(job, partial(click.echo, nl=False)))
        except KeyboardInterrupt:
            _show_ways_back(address, job)
            raise SystemExit(_INTERRUPTED) from None


def _command(arguments: Sequence[str]) -> Iterator["str | Enclosure"]:
    """The run as the head is to start it. Mistakes are caught here, before anything is sent."""
    from hemicycle.core.settings import MODEL_SETTINGS, read_config
    from hemicycle.engines.ray_jobs import Enclosure

    given = run.make_context("hemicycle submit", list(arguments))
    if given.get_parameter_source("engine") == click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("A submitted run always uses Ray, so it takes no --engine.")
    values = given.params | {"engine": "ray", "address": "auto", "out": _place(given.params["out"])}
    if values["transcripts"]:
        values["transcripts"] = _place(values["transcripts"])
    if (model := values["whisper_model"]) and Path(model).expanduser().is_dir():
        values["whisper_model"] = _absolute(model)
    if values["caption_model"] not in (None, "auto"):
        values["caption_model"] = _absolute(values["caption_model"])
    if values["models"]:
        values["models"] = _absolute(values["models"])
    for setting, names in MODEL_SETTINGS.items():
        if values[setting] and values[setting] not in names:
            values[setting] = _absolute(values[setting])
    if config := values["config"]:
        read_config(config)
        values["config"] = Enclosure(Path(config).read_bytes(), as_path=True)

    yield from ("hemicycle", "run")
    for place in values["inputs"]:
        if is_web(place):  # any part of it may be a secret
            yield Enclosure(place.encode(), as_path=False)
        else:
            yield _place(place)
    for option in (option for option in run.params if isinstance(option, click.Option)):
        chosen = values[str(option.name)]
        for value in chosen if option.multiple else [chosen]:
            if value is False and option.secondary_opts:
                yield option.secondary_opts[0]
            elif value is not None and value is not False:
                yield option.opts[0]
                if not option.is_flag:
                    yield value if isinstance(value, Enclosure) else str(value)


def _place(place: str) -> str:
    from hemicycle.core.storage import Location

    return Location.of(place).uri if "://" in place else _absolute(place)


def _absolute(path: str) -> str:
    """Links are left for the cluster to follow, as they may lead elsewhere there. On Windows, /data is theirs too."""
    return posixpath.normpath(path if path.startswith("/") else Path(path).expanduser().absolute().as_posix())


def _show_ways_back(address: str, job: str) -> None:
    command = f"hemicycle submit --address {shlex.quote(address)}"
    click.echo(f"The run goes on.\n  To follow it: {command} --follow {job}", err=True)
    click.echo(f"  To stop it:   {command} --stop {job}", err=True)
