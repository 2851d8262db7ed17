"""What the steps of one run share."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hemicycle.archive.writer import Writer
from hemicycle.core.progress import Progress
from hemicycle.engines.base import Engine
from hemicycle.interfaces.extractor import Extractor
from hemicycle.models.files import ModelFiles
from hemicycle.runs.driver.recipe import model_files, shared_through
from hemicycle.runs.stages.plan import Plan


@dataclass(frozen=True)
class RunContext:
    archive: Writer
    engine: Engine
    progress: Progress
    planned: Plan  # collects the failures
    models_folder: Path | None

    def models(self, extractors: Iterable[Extractor]) -> ModelFiles:
        """The files that these extractors load, at places that the engine's workers can read."""
        files = model_files(extractors, self.models_folder)
        return shared_through(self.archive.root, files) if self.engine.address else files
