"""The command line. Each command imports the product inside its function, so that --help stays quick."""

import io
import logging
import shlex
import sys
from datetime import UTC, datetime
from importlib import import_module

import click

from hemicycle.cli.start_up import keep_arrow_from_pandas
from hemicycle.core.addresses import readable, redact
from hemicycle.core.progress import log
from hemicycle.errors import HemicycleError, ModelRefused, UsageError

# Each is a module of this package, with a click command of the same name.
COMMANDS = [
    "run",
    "status",
    "name",
    "history",
    "undo",
    "forget",
    "search",
    "query",
    "export",
    "publish",
    "report",
    "review",
    "score",
    "sweep",
    "submit",
    "models",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for argument in args if args[:1] != ["run"] else ():  # there, such a file fails alone
            if readable(argument) != argument:
                raise click.UsageError(f"{redact(readable(argument))} is not UTF-8 text; check the terminal's encoding")
        ctx.meta["typed"] = shlex.join(["hemicycle", *map(redact, args)])
        ctx.meta["wants_help"] = not set(ctx.help_option_names).isdisjoint(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except ModelRefused as refusal:
            log.error("Error: %s. Nothing was written.", refusal.cause)
            for option, meaning in refusal.remedies.items():
                click.echo(f"To go on with {meaning}:\n  {ctx.meta['typed']} {option}", err=True)
            ctx.exit(2)
        except (HemicycleError, OSError) as error:
            log.error("Error: %s", error)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


class _StandardError(logging.Handler):
    """Lines that go to a file or a scheduler begin with the time."""

    def __init__(self) -> None:
        super().__init__()
        self._is_timed = not sys.stderr.isatty()

    def emit(self, record: logging.LogRecord) -> None:
        time = f"{datetime.fromtimestamp(record.created, UTC):%Y-%m-%dT%H:%M:%SZ} " if self._is_timed else ""
        print(time + self.format(record), file=sys.stderr, flush=True)  # looked up now, as progress bars redirect it


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="hemicycle")
@click.pass_context
def main(context: click.Context) -> None:
    """Who spoke when, for whole archives of parliamentary recordings.

    Exit status: 0 all done, 1 some input failed (the rest is finished), 2 wrong usage.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows writes to files in a code page that lacks many letters
        sys.stdout.reconfigure(errors="backslashreplace")
    log.handlers = [_StandardError()]
    log.setLevel(logging.INFO)
    if not context.meta["wants_help"]:
        keep_arrow_from_pandas()
