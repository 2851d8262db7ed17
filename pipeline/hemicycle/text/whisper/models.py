"""Finding a Whisper model, in a folder or on the hub, and converting it once if it is not for CTranslate2."""

import hashlib
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from hemicycle.core.extras import missing_extra
from hemicycle.core.progress import log
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.models.files import ModelFile

_SIZES = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v[23])?|large-v3-turbo")
_REPOSITORY = re.compile(r"\w[\w.-]*/[\w.-]+")
_WEIGHTS = ("model.bin", "model.safetensors", "model-*.safetensors")
_CONVERTER_VERSION = 1


def full_name(given: str) -> str:
    """A folder's absolute path, or a repository. A size such as `small` stands for OpenAI's model."""
    if _SIZES.fullmatch(given) and not (Path(given) / "config.json").exists():
        return f"openai/whisper-{given}"
    if Path(given).expanduser().is_dir():
        return str(Path(given).expanduser().resolve())
    if not _REPOSITORY.fullmatch(given):
        raise UsageError(f"--whisper-model {given} is neither a folder nor a repository such as openai/whisper-small")
    return given


@dataclass(frozen=True)
class WhisperSource:
    """A `ModelSource` that is known by its name alone, so that a finished archive needs neither folder nor hub."""

    name: str  # as `full_name` gives it

    @property
    def sha256(self) -> str:
        return _digest(self.name)

    @property
    def saved_as(self) -> str:
        return self.name.replace("/", "--")

    def fetch(self, folder: Path | None) -> ModelFile:
        """The model's folder, in CTranslate2's layout."""
        if not all(map(find_spec, ("faster_whisper", "safetensors"))):
            raise missing_extra("Transcribing", "transcribe")
        if Path(self.name).is_absolute():
            found = Path(self.name)
        elif not folder:
            found = _download(self.name)
        elif not (found := folder / self.saved_as).is_dir():
            command = f"hemicycle models fetch --to DIR --whisper-model {self.name}"
            raise UsageError(f"{found} is missing; run `{command}` on a connected machine")
        if not _holds_model(found):
            raise UsageError(
                f"{self.name} holds no Whisper model that can be read: it needs config.json, and model.safetensors or "
                "CTranslate2's model.bin. Convert a pytorch_model.bin with ct2-transformers-converter"
            )
        files = sorted(file for file in found.iterdir() if file.is_file())
        stamp = _digest(found, _CONVERTER_VERSION, [(file.name, *_size_and_time(file)) for file in files])
        ready = found if (found / "model.bin").exists() else self._converted(found, stamp)
        return ModelFile(self.name, stamp, Location.of(ready))

    def _converted(self, source: Path, stamp: str) -> Path:
        from huggingface_hub import cached_assets_path

        target = cached_assets_path("hemicycle", "whisper") / stamp[:24]
        if not target.exists():
            from hemicycle.text.whisper.conversion import convert

            log.info("Converting %s for CTranslate2, once", self.name)
            with TemporaryDirectory(dir=target.parent) as scratch:
                (draft := Path(scratch) / "model").mkdir()
                try:
                    convert(source, draft)
                except Exception as error:  # safetensors and tokenizers raise the base class
                    raise UsageError(f"{self.name} cannot be read as a Whisper model: {error!r}") from error
                if not target.exists():  # another run may have converted it meanwhile
                    draft.rename(target)
        return target


def languages_of(model: ModelFile) -> list[str]:
    """The codes of the languages that a fetched model can be told to transcribe."""
    text = "".join(file.read_text("utf-8") for file in Path(model.location.uri).glob("vocabulary.*"))
    return sorted(re.findall(r"<\|([a-z]{2,3})\|>", text))


def _download(repository: str) -> Path:
    """A model that is in the cache is not looked up again, so that it does not change under an archive."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, "config.json")
    if isinstance(cached, str) and _is_whole(Path(cached).parent):
        return Path(cached).parent
    log.info("Downloading %s", repository)
    try:
        return Path(snapshot_download(repository, allow_patterns=["*.json", "*.txt", *_WEIGHTS], ignore_patterns="*/*"))
    except Exception as error:  # the client's and its HTTP library's errors share no base class
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise UsageError(
            f"{repository} is not a folder, and could not be downloaded from Hugging Face ({cause}). "
            "Try again, or give --whisper-model another repository or a folder"
        ) from error


def _holds_model(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(any(folder.glob(pattern)) for pattern in _WEIGHTS)


def _is_whole(folder: Path) -> bool:
    """Whether a download got as far as its tokenizer, and all files that are named like model-00001-of-00002."""
    shards = [file.stem for file in folder.glob("model-*-of-*.safetensors")]
    has_tokenizer = any((folder / name).exists() for name in ("tokenizer.json", "merges.txt"))
    return _holds_model(folder) and has_tokenizer and all(int(one.rpartition("-")[2]) == len(shards) for one in shards)


def _size_and_time(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()
