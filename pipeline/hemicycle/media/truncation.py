"""Signs in a file's own bytes that it was cut short, for formats whose declared length does not tell."""

import re

from hemicycle.media.files import File

TS_PACKET_SIZES = (188, 192, 204)
LARGEST_PACKET = 1 << 17  # more than an Ogg page or a packet of MPEG-PS can hold
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
UNKNOWN_SIZES = (0, 0x7FFFF024, 0x7FFFFFFF, 0x80000024, 0xFFFFFFFF)  # from writers that cannot go back to the header
SLACK = 1 << 10  # writers disagree on whether headers and tags count


def is_cut_short(file: File, demuxer: str) -> bool:
    """Whether the file ends within a packet, or before the size that its header states. `demuxer` is FFmpeg's name."""
    if demuxer == "mpegts":
        tail = file.peek(max(file.size - 3 * max(TS_PACKET_SIZES), 0), 3 * max(TS_PACKET_SIZES))
        return not any(_ends_in_ts_packets(tail, size) for size in TS_PACKET_SIZES)
    if demuxer in ("ogg", "mpeg"):
        tail = file.read(max(file.size - LARGEST_PACKET, 0), LARGEST_PACKET)
        return not (_ends_in_ogg_page(tail) if demuxer == "ogg" else _ends_in_ps_packet(tail))
    return _declared_size(file, demuxer) > file.size + SLACK


def has_unknown_size(file: File) -> bool:
    """Whether a WAV or AVI file was written as a stream, with stand-ins for its size and length."""
    return file.head.startswith(b"RIFF") and int.from_bytes(file.head[4:8], "little") in UNKNOWN_SIZES


def mp3_declared_size(file: File) -> int:
    """From the Xing header, if there is one; only then is the declared duration more than a guess."""
    start = 0
    if file.head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * power for power, byte in enumerate(reversed(file.head[6:10])))
    header = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", file.peek(start, 64), re.DOTALL)
    return start + int.from_bytes(header[1]) if header else 0


def _declared_size(file: File, demuxer: str) -> int:
    head = file.head
    if demuxer == "mp3":
        return mp3_declared_size(file)
    if demuxer == "asf" and (at := head.find(ASF_FILE_PROPERTIES)) >= 0:
        return int.from_bytes(head[at + 40 : at + 48], "little")
    if demuxer == "matroska" and (segment := re.search(rb"\x18\x53\x80\x67([^\0].{7})", head, re.DOTALL)):
        width = 9 - segment[1][0].bit_length()  # an integer of variable size, in which all ones mean unknown
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(segment[1][:width]) & unknown
        return 0 if size == unknown else size
    if demuxer == "mxf" and len(head) > 16:  # the offset of the footer, after a length of variable size
        body = 17 + (head[16] & 0x7F if head[16] & 0x80 else 0)
        return int.from_bytes(head[body + 24 : body + 32])
    if head.startswith(b"RF64"):
        return int.from_bytes(head[20:28], "little")
    if head.startswith((b"RIFF", b"FORM")) and not has_unknown_size(file):
        return int.from_bytes(head[4:8], "little" if head.startswith(b"RIFF") else "big")
    return 0


def _ends_in_ts_packets(tail: bytes, size: int) -> bool:
    last = 204 if size == 204 else 188  # M2TS puts its four extra bytes before each packet
    return tail[-last::-size][:2] == b"GG"


def _ends_in_ps_packet(tail: bytes) -> bool:
    filled = len(tail.rstrip(b"\0").removesuffix(b"\0\0\1\xb9"))  # less any padding and the end code
    headers = re.finditer(rb"\0\0\x01[\xbb-\xef](..)", tail, re.DOTALL)
    return any(filled <= header.end() + int.from_bytes(header[1]) <= len(tail) for header in headers)


def _ends_in_ogg_page(tail: bytes) -> bool:
    page = tail[tail.rfind(b"OggS\0") :]
    count = int.from_bytes(page[26:27])
    return len(page) >= 27 + count + sum(page[27 : 27 + count]) and bool(page[5] & 4)  # the flag of a last page
