"""Boxes as left, top, width and height, and the parts of a picture that they frame."""

import cv2
import numpy as np

from hemicycle.core.rows import Array

SAME_FACE = 0.4  # the overlap from which two boxes hold one face
_JPEG_QUALITY = 80


def in_pixels(shares: Array, picture: Array) -> Array:
    return shares * (picture.shape[1::-1] * 2)


def in_shares(pixels: Array, picture: Array) -> Array:
    return pixels / (picture.shape[1::-1] * 2)


def widened(box: Array, left: float, top: float, width: float, height: float) -> Array:
    """Another box, given in units of this one."""
    return np.array([box[0] + left * box[2], box[1] + top * box[3], width * box[2], height * box[3]])


def overlap(boxes: Array, others: Array) -> Array:
    """(n, m): the area that each pair of boxes shares, over the smaller one's."""
    one, other = boxes[:, None], others[None]
    near = np.maximum(one[..., :2], other[..., :2])
    far = np.minimum(one[..., :2] + one[..., 2:], other[..., :2] + other[..., 2:])
    return (far - near).clip(0).prod(-1) / np.minimum(one[..., 2:].prod(-1), other[..., 2:].prod(-1))


def among(box: Array, boxes: list[Array]) -> bool:
    return bool(boxes) and bool(overlap(box[None], np.array(boxes)).max() > SAME_FACE)


def crop(picture: Array, box: Array, size: tuple[int, int], most_averaged: int = 4) -> Array:
    """The box at this size, placed to a fraction of a pixel."""
    averaged = min(max(round(box[2] / size[0]), 1), most_averaged)
    across, down = box[2] / (size[0] * averaged), box[3] / (size[1] * averaged)
    to_picture = np.array([[across, 0, box[0] + across / 2 - 0.5], [0, down, box[1] + down / 2 - 0.5]])
    return sampled(picture, to_picture, size, averaged)


def sampled(picture: Array, to_picture: Array, size: tuple[int, int], averaged: int) -> Array:
    """Each pixel is the mean of `averaged` samples a side, placed by an affine map. The picture's edge is repeated."""
    flags, samples = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (size[0] * averaged, size[1] * averaged)
    patch = cv2.warpAffine(picture, to_picture, samples, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(patch, size, interpolation=cv2.INTER_AREA) if averaged > 1 else patch


def jpeg(picture: Array) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
