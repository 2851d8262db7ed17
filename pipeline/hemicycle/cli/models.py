"""hemicycle models"""

from pathlib import Path

import click

from hemicycle.errors import ModelRefused


@click.group()
def models() -> None:
    """Get the pretrained models ahead of a run."""


@models.command()
@click.option("--to", "folder", type=click.Path(file_okay=False, path_type=Path), help="A folder for `run --models`.")
@click.option(
    "--whisper-model", metavar="ID|DIR", help="Also this model for --transcribe, such as openai/whisper-small."
)
def fetch(folder: Path | None, whisper_model: str | None) -> None:
    """Download the speech, face and voice models into the Hugging Face cache, or into a folder for offline use.

    Runs can do without the face models, so a refusal of those is only a warning.
    """
    from hemicycle.core.storage import Location
    from hemicycle.models import hub

    if whisper_model:
        _fetch_whisper(whisper_model, folder)
    for pin in (hub.SPEECH, hub.FACE_DETECTOR, hub.FACE, hub.VOICE):
        try:
            place = pin.fetch().location
        except ModelRefused as refusal:
            if pin in (hub.FACE_DETECTOR, hub.FACE):
                click.echo(f"{pin.name}: {refusal}. Runs will use the built-in face features", err=True)
                continue
            advice = f". To run without it, {hub.VOICE_OPTIONS}" if pin is hub.VOICE else ""
            raise click.ClickException(f"{refusal}{advice}") from refusal
        if folder:
            Location.of(folder / pin.saved_as).write(place.read())
        click.echo(f"{pin.name}: {folder / pin.saved_as if folder else place}")


def _fetch_whisper(name: str, folder: Path | None) -> None:
    import shutil

    from hemicycle.text.whisper.models import WhisperSource, full_name

    source = WhisperSource(full_name(name))
    place = Path(source.fetch(None).location.uri)
    if folder:
        place = shutil.copytree(place, folder / source.saved_as, dirs_exist_ok=True)
    click.echo(f"{source.name}: {place}")
