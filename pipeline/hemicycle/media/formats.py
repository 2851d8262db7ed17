"""The kinds of file that count as recordings."""

# By FFmpeg's name for the demuxer. It opens much else (text, images, subtitles, scripts that name other files).
_EXTENSIONS_BY_DEMUXER = {
    "aac": "aac",
    "ac3": "ac3",
    "aiff": "aif aifc aiff",
    "amr": "amr",
    "ape": "ape",
    "asf": "asf wma wmv",
    "au": "au",
    "avi": "avi",
    "caf": "caf",
    "dv": "dv",
    "eac3": "eac3",
    "flac": "flac",
    "flv": "flv",
    "live_flv": "",
    "loas": "",
    "matroska": "mka mkv weba webm",
    "mov": "3g2 3gp f4v ismv m4a m4b m4v mov mp4",
    "mp3": "mp2 mp3 mpa",
    "mpeg": "m2p mpeg mpg vob",
    "mpegts": "m2t m2ts mts ts",
    "mxf": "mxf",
    "nistsphere": "sph",
    "nut": "nut",
    "ogg": "oga ogg ogv opus spx",
    "rm": "ra rm rmvb",
    "w64": "w64",
    "wav": "bwf rf64 wav",
    "wtv": "wtv",
    "wv": "wv",
}

DEMUXERS = tuple(_EXTENSIONS_BY_DEMUXER)
PLAYLIST_EXTENSIONS = frozenset({".m3u8"})
EXTENSIONS = PLAYLIST_EXTENSIONS | {f".{name}" for names in _EXTENSIONS_BY_DEMUXER.values() for name in names.split()}

UNTIMED_DEMUXERS = frozenset({"aac", "ac3", "amr", "eac3", "loas", "mp3"})  # bare frames of sound, one after another

PLAYLIST_SIGNATURES = (b"#EXTM3U", b"\xef\xbb\xbf#EXTM3U")
