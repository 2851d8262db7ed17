"""The sound side of the default method. See docs/method-voice.md."""

from hemicycle.diarization.voice.confirming import with_confirmed
from hemicycle.diarization.voice.space import fit
from hemicycle.diarization.voice.speakers import Voices
from hemicycle.diarization.voice.threads import scatter
from hemicycle.diarization.voice.turns import labelling

__all__ = ["Voices", "fit", "labelling", "scatter", "with_confirmed"]
