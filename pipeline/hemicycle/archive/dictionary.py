"""What each public table and column means, for those who receive a copy."""

TABLES = {
    "sessions": "One row for each recording.",
    "turns": "One row for each stretch of one speaker, through silences of under 2 s. Turns may overlap.",
    "speakers": "One row for each voice in a session.",
    "people": "One row for each human, across sessions.",
    "shots": "One row for each camera shot.",
    "tracks": "One row for each face within a shot.",
    "metrics": "One row for each figure about the processing.",
}

# By "table.column", or by the column alone where it means the same in every table.
_COLUMNS = {
    "session": "The session's id",
    "start": "Seconds from the start of the recording",
    "end": "Seconds from the start of the recording",
    "speaker": "The speaker's number, which holds within one session only",
    "person": "The person's number, which holds across sessions; null if not known or forgotten",
    "seconds": "Time holding the floor: the sum of the turns",
    "name": "Null if nobody has been named",
    "official_id": "The parliament's own id for the member",
    "box": "Left, top, width and height, as shares of the picture",
    "sessions.source": "The recording's file name, without its folder or server",
    "sessions.started_at": "When the recording began, if known",
    "sessions.date": "The local day of the sitting, if known",
    "sessions.duration": "The recording's length in seconds",
    "sessions.speech_seconds": "The time during which anyone holds the floor",
    "sessions.speakers": "How many speakers were found",
    "sessions.method": "The diarization method",
    "sessions.modality": "What was used: `audio`, `video` or `both`",
    "sessions.voice_model": "The speaker embedding model",
    "sessions.face_model": "The face models; null where no picture was used",
    "sessions.projection": "The version of the archive's FLsD projection that was used",
    "sessions.audio_track": "The audio track that was heard, counted from 0",
    "sessions.audio_language": "That track's language tag",
    "sessions.incomplete": "The file ends before it says it does",
    "sessions.extra": "The other columns of the publisher's manifest",
    "sessions.key": "A digest of the content and the settings behind the labels",
    "turns.confidence": "0 to 1, for ranking turns and not a probability; 1 where a user decided",
    "turns.on_screen": "The speaker's face is seen for a quarter of the turn or more; null without a picture",
    "speakers.party": "The party on that day",
    "speakers.role": "`chair` for whoever presides at this sitting",
    "speakers.turns": "How many turns",
    "speakers.linked_by": "What joined this speaker to the person",
    "people.sessions": "In how many sessions they speak",
    "people.named_by": "The kind of source that gave the name",
    "people.named_from": "The file, and the place in it, that gave the name",
    "tracks.speaking": "The face was judged to be speaking",
    "tracks.speaker": "Whose face it is; null if not known",
    "metrics.session": "The session's id; null for a figure about the whole archive",
    "metrics.metric": "The figure's name",
    "metrics.value": "Its value",
}


def meaning_of(table: str, column: str) -> str:
    return _COLUMNS.get(f"{table}.{column}") or _COLUMNS.get(column, "")
