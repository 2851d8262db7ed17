"""The stored outlines of an archive's recordings, by fingerprint. Those of replaced files are kept too."""

import zlib
from dataclasses import dataclass

import numpy as np

from hemicycle.archive.outline import Outline
from hemicycle.core.storage import Location


@dataclass(frozen=True)
class OutlineStore:
    root: Location

    def write(self, fingerprint: str, chunk: Outline) -> None:
        [((start, end), checksum)] = chunk.checksums.items()
        data = checksum.to_bytes(4, "little") + chunk.changes.tobytes()
        (self._folder(fingerprint) / f"{start}-{end}").write(zlib.compress(data))

    def read(self, fingerprint: str) -> Outline | None:
        """None if there is none, or it is damaged."""
        folder, chunks = self._folder(fingerprint), []
        try:
            for name in folder.names():
                data, (start, end) = zlib.decompress((folder / name).read()), map(float, name.split("-"))
                checksums = {(start, end): int.from_bytes(data[:4], "little")}
                chunks.append(Outline(np.frombuffer(data[4:], np.int8), checksums))
        except (zlib.error, ValueError):
            return None
        return Outline.join(chunks) if chunks else None

    def _folder(self, fingerprint: str) -> Location:
        return self.root / f"state/outlines/{fingerprint}"
