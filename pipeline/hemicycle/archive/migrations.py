"""Reading what earlier formats stored.

Each file tells its own format by its shape, is converted as it is read, and is written in the present format when it
next changes. So a read-only archive opens too, and an interrupted upgrade leaves nothing to repair.
"""

from typing import Any

from hemicycle.core.time_maps import UNCHANGED

Json = dict[str, Any]

FIRST_SPACE = "1"  # of the scatters and voiceprints of format 1, which recorded none

# Format 1 stored tables of features under the names of Python classes.
RENAMED_FEATURES = {
    "Pieces": "segments",
    "Bounds": "bounds",
    "Cuts": "cuts",
    "Sightings": "detections",
    "Lips": "lips",
    "Portraits": "portraits",
    "Levels": "levels",
    "Cepstra": "cepstra",
    "Changes": "changes",
    "DominantFaces": "dominant_faces",
    "Keyfaces": "keyfaces",
}


def recipe_from_format_1(old: Json) -> Json:
    if old["method"] != "fused":
        return {"method": old["method"]}
    # That format treated every network as CAM++, so its embeddings go on only if we do the same.
    kind = "campplus" if old["voice_sha256"] else "mfcc"
    voice = {"kind": kind, "name": old["voice_model"], "sha256": old["voice_sha256"], "path": old["voice_path"]}
    return {"method": old["method"], "models": {"voice": voice}}


def entry_from_format_1(old: Json) -> Json:
    """Its features had one key, which no extractor has now: they stay until the session is labelled again."""

    def fields(*names: str) -> Json:
        return {name: old[name] for name in names}

    features = {"all": old["features_key"]} if old["features_key"] else {}
    return fields("session", "part", "recording", "choices") | {
        "file": fields("address", "stamp", "fingerprint", "copies"),
        "details": fields("started_at", "extra"),
        "keys": fields("generation", "chunk_seconds")
        | {
            "features": features,
            "settings": old["settings_key"],
            "erased_in_format_1": old["erased"],
            "tapered": False,
        },
        "erasure": {"heard": old["erased"], "seen": old["unseen"], "whole": old["forgotten"]},
        "earlier": {identity: UNCHANGED for identity in (old["same_as"], _identity(old["replaced"])) if identity},
    }


def _identity(old: Json | None) -> str:
    return (old["same_as"] or old["fingerprint"]) if old else ""


def scatter_name(stored: str) -> str:
    """MODALITY@SPACE, where format 1 had the modality alone."""
    return stored if "@" in stored else f"{stored}@{FIRST_SPACE}"
