"""A decoded picture as a viewer sees it: upright, with square pixels and without interlacing."""

from functools import cached_property

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from hemicycle.core.rows import Array

_PLANAR_8_BIT = {f"yuv{full}{layout}p" for full in ("", "j") for layout in (410, 411, 420, 422, 440, 444)}


class Frame:
    """Nothing is converted until it is asked for, and then only at the size asked for."""

    def __init__(self, decoded: VideoFrame, time: float, aspect: float, turns: int, scaler: VideoReformatter) -> None:
        self.time = time
        self.aspect = aspect  # displayed width over height
        self._decoded = decoded
        self._turns = turns  # quarter turns anticlockwise that set the picture upright
        self._scaler = scaler

    @property
    def height(self) -> int:
        """Lines of detail in the upright picture."""
        return int(self._planes[0].shape[self._turns % 2])

    def size(self, height: int) -> tuple[int, int]:
        return max(round(height * self.aspect), 1), height

    def colour(self, height: int) -> Array:
        """(height, width, 3) in OpenCV's order, BGR."""
        pixels = self._scaler.reformat(self._decoded, format="bgr24", threads=1).to_ndarray()
        return self._resized(self._one_field(pixels), self.size(height))

    def grey(self, height: int) -> Array:
        """(height, width). It may be a read-only view of the decoder's own pixels."""
        return self._resized(self._planes[0], self.size(height))

    def yuv(self, size: tuple[int, int]) -> Array:
        """(height, width, 3) in the video's own colours, which is rougher and far cheaper than `colour`."""
        return cv2.merge([self._resized(plane, size, most_averaged=2) for plane in self._planes])

    @cached_property
    def _planes(self) -> list[Array]:
        frame = self._decoded
        if frame.format.name not in _PLANAR_8_BIT:
            frame = self._scaler.reformat(frame, format="yuv422p", threads=1)
        padded = [np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes]  # type: ignore[call-overload]
        for plane in padded:
            plane.flags.writeable = False  # later frames are predicted from these pixels
        return [self._one_field(plane) for plane in padded]

    def _one_field(self, pixels: Array) -> Array:
        return pixels[::2] if self._decoded.interlaced_frame else pixels

    def _resized(self, pixels: Array, size: tuple[int, int], most_averaged: int = 4) -> Array:
        """Shrinking averages up to `most_averaged` pixels a side; more would cost time and show no more."""
        width, height = size[::-1] if self._turns % 2 else size
        if pixels.shape[:2] == (height, width) and not self._turns:
            return pixels
        averaged = min(round(max(pixels.shape[0] / height, pixels.shape[1] / width)), most_averaged)
        if averaged > 1 and pixels.shape[:2] != (height * averaged, width * averaged):
            # OpenCV averages quickly only by whole factors.
            pixels = cv2.resize(pixels, (width * averaged, height * averaged))
        pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA if averaged > 1 else cv2.INTER_LINEAR)
        return np.ascontiguousarray(np.rot90(pixels, self._turns)) if self._turns else pixels
