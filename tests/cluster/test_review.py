import pytest

from hemicycle.core.storage import Location
from hemicycle.media.playback import segment
from hemicycle.media.probe import probe
from hemicycle.report.review.app import review_app
from tests.report.reviewing import build, turns

pytestmark = pytest.mark.cluster


def test_an_archive_and_its_recording_on_s3_are_played_and_edited(sample, bucket):
    Location.of(source := f"{bucket}/in/sample.mp4").write(sample.read_bytes())
    archive = build(f"{bucket}/archive", source)
    client = review_app(Location.of(archive), "token").test_client()
    assert client.get("/token/streams/first/5.mp4").data == segment(probe(str(sample)), 5)
    edit = {"type": "delete", "session": "first", "speaker": 1, "span": [20, 21]}
    assert client.post("/token/edits", json=edit, headers={"Origin": "http://localhost"}).status_code == 200
    assert len(client.get("/token/sessions/first.json").json["turns"]) == len(turns(archive)) == 3
