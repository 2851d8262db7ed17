"""The XML of ELAN's annotation format, EAF 2.8. It is written as text, since a sitting has 100,000 elements."""

import mimetypes
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hemicycle.exports.tei import xml_text

Annotation = tuple[int, int, str]  # start and end in milliseconds, and text


class Tier(NamedTuple):
    name: str
    participant: str
    annotations: Sequence[Annotation]  # in order, and without overlap


def eaf_bytes(source: str, tiers: Sequence[Tier]) -> bytes:
    """A document that is linked to the recording at `source`, a path or an address."""
    return xml_text("\n".join(_lines(source, tiers))).encode() + b"\n"


def _lines(source: str, tiers: Sequence[Tier]) -> Iterator[str]:
    """Each end of an annotation has a time slot of its own, so that moving it in ELAN moves no other."""
    times = [time for tier in tiers for start, end, _ in tier.annotations for time in (start, end)]
    address = Path(source).as_uri() if Path(source).is_absolute() else source
    media_type = mimetypes.guess_type(source)[0] or "unknown"
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield (
        f'<ANNOTATION_DOCUMENT AUTHOR="Hemicycle" DATE="{datetime.now(UTC).isoformat(timespec="seconds")}" '
        'VERSION="2.8" FORMAT="2.8" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv2.8.xsd">'
    )
    yield '<HEADER TIME_UNITS="milliseconds">'
    yield f'<MEDIA_DESCRIPTOR MEDIA_URL="{escape(address)}" MIME_TYPE="{media_type}"/>'
    yield f'<PROPERTY NAME="lastUsedAnnotationId">{len(times) // 2}</PROPERTY>'
    yield "</HEADER>"
    yield "<TIME_ORDER>"
    for slot in np.argsort(times, kind="stable").tolist():
        yield f'<TIME_SLOT TIME_SLOT_ID="ts{slot + 1}" TIME_VALUE="{times[slot]}"/>'
    yield "</TIME_ORDER>"
    number = 0
    for name, participant, annotations in tiers:
        yield f'<TIER TIER_ID="{escape(name)}" PARTICIPANT="{escape(participant)}" LINGUISTIC_TYPE_REF="default-lt">'
        for _, _, text in annotations:
            number += 1
            yield (
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" '
                f'TIME_SLOT_REF1="ts{2 * number - 1}" TIME_SLOT_REF2="ts{2 * number}">'
                f"<ANNOTATION_VALUE>{escape(text, quote=False)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        yield "</TIER>"
    yield '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true" GRAPHIC_REFERENCES="false"/>'
    yield "</ANNOTATION_DOCUMENT>"
