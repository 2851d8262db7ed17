"""Connecting to S3, and telling a store's own faults from a file's."""

import os
import re
from functools import cache

from pyarrow import fs

TIMEOUT_SECONDS = 30  # without a byte
RETRY_PAUSES = (0.3, 6.0)  # long enough for a store to restart

# pyarrow tells errors apart only in its messages. Any error on a read that is shorter than the store's explanation
# comes as INTERNAL_FAILURE, which the SDK would not retry.
_OUTAGE = re.compile(
    r"AWS Error (NETWORK_CONNECTION|SERVICE_UNAVAILABLE|SLOW_DOWN|THROTTLING|INTERNAL_FAILURE|REQUEST_TIMEOUT"
    r"|UNKNOWN \(HTTP status (408|429|5\d\d)\))"
)
# An expired token gets status 400, and the answer to a HEAD request has no body to say why.
_BAD_CREDENTIALS = re.compile(
    r"AWS Error (INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH|REQUEST_EXPIRED|REQUEST_TIME_TOO_SKEWED"
    r"|UNKNOWN \(HTTP status 400\))|ExpiredToken|InvalidToken"
)


def is_outage(error: OSError) -> bool:
    """Whether the store itself failed, so that the same request may succeed later."""
    return bool(_OUTAGE.search(str(error)))


def refuses_credentials(error: OSError) -> bool:
    return bool(_BAD_CREDENTIALS.search(str(error)))


@cache
def bucket(name: str, attempts: int) -> fs.FileSystem:
    """The file system of a bucket, which makes each request so many times.

    `FileSystem.from_uri` would find the endpoint and the region, but it gives up after 3 s without a byte.
    """
    if "AWS_ACCESS_KEY_ID" in os.environ:  # then there is nothing to ask of EC2's metadata address
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL") or None
    return fs.S3FileSystem(
        endpoint_override=endpoint and endpoint.rstrip("/"),
        region=None if endpoint else fs.resolve_s3_region(name),
        connect_timeout=TIMEOUT_SECONDS,
        request_timeout=TIMEOUT_SECONDS,
        retry_strategy=fs.AwsStandardS3RetryStrategy(attempts),
        allow_delayed_open=True,  # writes a small file in one request
    )
