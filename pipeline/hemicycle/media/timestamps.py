"""Rewriting the timestamps of one stream's packets. These run for every packet, so they stay in whole ticks."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import cast

import av
from av.audio.frame import AudioFrame
from av.container import Flags, InputContainer
from av.packet import Packet
from av.stream import Stream

from hemicycle.media.demuxing import Packets
from hemicycle.media.jumps import LONGEST_OVERLAP, LONGEST_STEP
from hemicycle.media.recording import Index

LONGEST_REORDERING = 10  # seconds by which a frame may be shown after it is decoded
LONGEST_WARM_UP = 0.09
ADTS_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350)


def tick(timed: Stream | Packet) -> float:
    """The seconds in one unit of its timestamps."""
    return float(timed.time_base or 0)


def origin_of(container: InputContainer) -> float:
    """The timestamp that counts as zero.

    Sound that leads the picture by a hair is the encoder's warm-up, which only some containers can mark. Leaving it
    out of all of them gives a remux the very samples of its original.
    """
    first = (container.start_time or 0) / av.time_base
    pictures = [each.start_time * tick(each) for each in container.streams.video if each.start_time is not None]
    return next((start for start in pictures if 0 < start - first < LONGEST_WARM_UP), first)


def time_of(frame: AudioFrame, packet: Packet) -> float | None:
    """For the first frame of a packet. Some decoders, such as WMA's, pass no timestamp on."""
    if frame.pts is None and packet.pts is not None:
        return packet.pts * tick(packet)
    return frame.time


def shifted(source: Iterable[Packet], seconds: float) -> Packets:
    """Packets with these seconds added to their timestamps.

    A packet with one timestamp gets it as both, and one with none follows the packet before.
    """
    shift = following = None
    for packet in source:
        if shift is None:
            shift = round(seconds / tick(packet))
        pts, dts = packet.pts, packet.dts
        if dts is None:
            dts = following if pts is None else pts
            if dts is None:
                continue
        following = dts + (packet.duration or 0)
        packet.pts = (dts if pts is None else pts) + shift
        packet.dts = dts + shift
        yield packet


def seek_to_byte(container: InputContainer, place: int) -> None:
    """Go to the packet whose `pos` is `place`."""
    if container.format.name == "aac":  # its parser leaves tags and damage out of the positions that it reports
        container.flags |= cast(int, Flags.no_parse.value)
    chunk_header = 8 if container.format.name == "avi" else 0
    container.seek(place - chunk_header, unsupported_byte_offset=True)


def counted(source: Iterable[Packet], demuxer: str) -> Packets:
    """Packets timed by adding up their durations, for formats that hold no timestamps."""
    ticks, per_second = 0, 0.0
    for packet in source:
        if demuxer == "aac" and packet.size > 6:  # FFmpeg times every frame by the sample rate of the first
            header, per_second = memoryview(packet), per_second or 1 / tick(packet)
            rate = ADTS_RATES[min(header[2] >> 2 & 15, len(ADTS_RATES) - 1)]
            packet.duration = round(1024 * (1 + (header[6] & 3)) * per_second / rate)
            packet.is_keyframe = True
        packet.pts = packet.dts = ticks
        ticks += packet.duration or 0
        yield packet


def anchored(source: Iterable[Packet], index: Index, landmark: int) -> Packets:
    """Packets from a landmark on, set right at each later one: there is one after every damaged stretch."""
    places, shift = (*index.places, math.inf), None
    for packet in source:
        pts, dts = packet.pts or 0, packet.dts or 0
        if shift is None or (packet.pos or 0) >= places[landmark]:
            shift = round(index.times[landmark] / tick(packet)) - dts
            landmark += 1
        packet.pts, packet.dts = pts + shift, dts + shift
        yield packet


class BreakDetector:
    """Follows one stream and tells where its timestamps stop rising steadily, alike when scanning and when reading."""

    def __init__(self, unit: float) -> None:
        self._earliest, self._latest = -LONGEST_OVERLAP / unit, LONGEST_STEP / unit
        self._reordering = LONGEST_REORDERING / unit
        self.place = 0  # of the latest packet that had one
        self.dts = self.pts = 0
        self.end = -math.inf

    def at(self, packet: Packet) -> bool:
        """Take in the next packet. Is there a break before it?"""
        pts, dts, place, duration = packet.pts, packet.dts, packet.pos, packet.duration or 0
        if dts is None:
            if pts is None and self.end == -math.inf:
                return False
            dts = int(self.end) if pts is None else pts
        is_break = not self._earliest <= dts - self.end <= self._latest
        # At a jump, FFmpeg gives the last frame before it the time of the first after it.
        self.pts = pts if pts is not None and abs(pts - dts) < self._reordering else dts + duration
        self.dts, self.end = dts, dts + duration
        self.place = self.place + is_break if place is None else place
        return is_break


def across_jumps(source: Iterable[Packet], index: Index, unit: float) -> Packets:
    """Packets with the shift of their stretch in the index, less those whose timestamps are garbage.

    `unit` is the stream's `tick`.
    """
    breaks, shift = BreakDetector(unit), None
    for packet in source:
        if breaks.at(packet):
            _, seconds = index.shifts[max(bisect_right(index.shifts, breaks.place, key=lambda each: each[0]) - 1, 0)]
            shift = None if seconds is None else round(seconds / unit)
        if shift is not None:
            packet.pts, packet.dts = breaks.pts + shift, breaks.dts + shift
            yield packet
