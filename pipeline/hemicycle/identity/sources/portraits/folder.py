"""Reading a folder of photographs: one file for each member, or one subfolder."""

import unicodedata
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from hemicycle.archive.reader import Archive
from hemicycle.core.folders import files_at
from hemicycle.core.progress import Progress, log
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.core.wording import counted
from hemicycle.errors import BadInput, UsageError
from hemicycle.identity.sources.portraits.store import Portrait
from hemicycle.video.face_models import NeuralFaceModel, face_model
from hemicycle.video.networks import NeuralAnalyser
from hemicycle.video.photographs import photographed_faces

_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif", ".heic", ".heif"}
_LONGEST_SIDE = 1280


def describe_portraits(
    archive: Archive, folder: Location, models: Path | None, progress: Progress
) -> tuple[list[Portrait], int]:
    """The portraits that show one face, and how many photographs were reported and skipped."""
    model = face_model(archive.recipe.models if archive.recipe else {})
    if not isinstance(model, NeuralFaceModel):
        raise UsageError(
            f"{archive.root} has no faces that can be recognised. Portraits need recordings with a picture, run with "
            "the face models: hemicycle run --out ARCHIVE --face-model auto|DIR"
        )
    if folder.info().is_file or not (paths := _photographs(folder)):
        raise UsageError(f"{folder} is not a folder with photographs, named after the members or their official ids")
    analyser = model.load({source.sha256: source.fetch(models) for source in model.files()})
    progress.begin(f"Looking at {counted(len(paths), 'portrait')}", len(paths))
    portraits = []
    for path in paths:
        try:
            label = unicodedata.normalize("NFC", path.parts[0] if len(path.parts) > 1 else path.stem)
            embedding = _embedding(analyser, (folder / str(path)).read())
            portraits.append(Portrait(label, f"{folder.name}/{path}", embedding, model.space, 0))
        except (BadInput, OSError) as error:
            log.warning("Skipped %s: %s", folder / str(path), error)
        progress.advance()
    return portraits, len(paths) - len(portraits)


def _photographs(folder: Location) -> list[PurePosixPath]:
    """Their paths from the folder."""
    paths = (PurePosixPath(file.path.removeprefix(folder.path).lstrip("/")) for file in files_at(folder))
    return [path for path in paths if path.suffix.lower() in _SUFFIXES]


def _embedding(analyser: NeuralAnalyser, data: bytes) -> Array:
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None  # upright, by its EXIF
    if picture is None:
        raise BadInput("it cannot be read as a picture; save it as JPEG or PNG")
    if (scale := _LONGEST_SIDE / max(picture.shape)) < 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    faces = photographed_faces(analyser, picture)
    if len(faces) != 1:
        raise BadInput(f"it shows {len(faces)} faces; crop it to one" if faces else "it shows no face")
    return faces[0].embedding
