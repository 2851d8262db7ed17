"""Every figure of docs/benchmarks.md, as Markdown: `python -m benchmarks [PART...]`."""

from importlib import import_module

import click

from benchmarks.harness import BENCH

PARTS = [
    "accuracy",
    "picture",
    "people",
    "words",
    "naming",
    "papers",
    "speed",
    "decoding",
    "interfaces",
    "engines",
    "costs",
    "queries",
    "interruptions",
    "review",
    "scale",
]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    if not BENCH.is_dir():
        raise click.UsageError(f"The benchmark recordings are not at {BENCH}; set HEMICYCLE_BENCH")
    for part in parts or PARTS:
        print(f"\n## {part}", flush=True)
        import_module(f"benchmarks.{part}").main()


main()
