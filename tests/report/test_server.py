"""The server of `hemicycle review`, without a browser."""

import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlsplit

import psutil
import pytest
import requests

from hemicycle.archive.writer import writing
from hemicycle.core.storage import Location
from hemicycle.identity import operations
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.edit import editing
from hemicycle.identity.linking.stage import link
from hemicycle.report.review.app import review_app
from tests.made_up import AWKWARD, ODD_SESSION, command
from tests.report.reviewing import build, rows, turns

OWN = {"Origin": "http://localhost"}
HECKLE = {"session": "first", "speaker": 1, "span": [20, 21]}


def client_of(archive):
    return review_app(Location.of(archive), "token").test_client()


def send(client, kind, status=200, **fields):
    response = client.post("/token/edits", json={"type": kind, **fields}, headers=OWN)
    assert response.status_code == status, response.text
    return response


def queue(client, **filters):
    items = client.get("/token/queue.json", query_string=filters).json["items"]
    return [(item["kind"], round(item["seconds"], 1), *(who["person"] for who in item["people"])) for item in items]


def test_only_the_token_the_own_host_and_the_own_origin_are_served(editable):
    client, before = client_of(editable), turns(editable)
    for path in ("index.html", "assets/common.js", f"sessions/{quote(ODD_SESSION)}.html", "streams/first/0.mp4"):
        assert client.get(f"/token/{path}").status_code == 200
        assert client.get(f"/other/{path}").status_code == client.get(f"/{path}").status_code == 403
        assert client.get(f"/token/{path}", headers={"Host": "other.invalid"}).status_code == 400
        assert client.get(f"/token/{path}", headers={"Origin": "http://localhost:81"}).status_code == 403
    assert "token" not in client.get("/").text + client.get("/é").text
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://other.invalid"}):
        assert client.post("/token/edits", json={"type": "delete", **HECKLE}, headers=headers).status_code == 403
    assert turns(editable) == before


@pytest.mark.parametrize(
    "path",
    [
        "assets/../pages.py",
        "assets/%2e%2e/pages.py",
        "hemicycle.json",
        "sessions/..%2Fhemicycle.json",
        "streams/absent.json",
        "streams/absent/0.mp4",
        "streams/first/23.mp4",
        "faces/first/1.jpg",
        "voices/first/9.mp3",
        "people/9.html",
    ],
)
def test_nothing_else_is_served(_unedited, path):
    assert client_of(_unedited).get(f"/token/{path}").status_code == 404


def test_a_bad_or_outdated_edit_is_refused_with_its_cause(editable):
    client = client_of(editable)
    send(client, "edges", **HECKLE, to=[20, 22])
    before = turns(editable)
    assert "may have changed" in send(client, "delete", 409, **HECKLE).text
    assert "span" in send(client, "delete", 409, **HECKLE | {"span": [None, 1]}).text
    assert "empty" in send(client, "rename", 409, person=1, to={"name": " "}).text
    assert "empty" in send(client, "add", 409, session="first", span=[1, 2], to={"name": "", "official_id": "7"}).text
    assert "no decision 99" in send(client, "undo", 409, number=99).text
    assert "absent" in send(client, "chair", 409, session="absent", speaker=1, is_chair=True).text
    assert turns(editable) == before


def test_edits_from_two_servers_at_once_are_all_kept(editable):
    clients = [client_of(editable), client_of(editable)]
    spans = [(50 + at, 50.5 + at) for at in range(6)]
    with ThreadPoolExecutor(4) as pool:
        add = {"session": "first", "to": {"name": AWKWARD}}
        list(pool.map(lambda span: send(clients[span[0] % 2], "add", span=span, **add), spans))
    assert turns(editable)[4:] == [(*span, AWKWARD) for span in spans]


def test_an_edit_during_a_run_shows_at_once_and_reaches_the_tables_with_that_run(editable):
    client, before = client_of(editable), turns(editable)
    with writing(editable) as run:
        assert "run in progress" in send(client, "give", **HECKLE, to={"name": "Member 4"}).json["text"]
        send(client, "rename", person=2, to={"name": "Member 2"})
        shown = client.get("/token/sessions/first.json").json
        assert [card["label"] for card in shown["speakers"]] == ["Member 2", "Person 3", "Membr 1", "Member 4"]
        assert ("turn", 0.7, 1) not in queue(client)
        assert turns(editable) == before
        link(run)
    assert turns(editable)[1:3] == [(10.5, 29.437, "Member 2"), (20, 21, "Member 4")]
    assert client.get("/token/sessions/first.json").json == shown


def test_the_queue_ranks_every_kind_by_the_time_at_stake_and_drops_what_is_settled(editable):
    client = client_of(editable)
    assert queue(client) == [
        ("unnamed", 23.9, 2),
        ("unnamed", 10.6, 3),
        ("turn", 3.8, 2),
        ("turn", 0.7, 1),
        ("turn", 0.4, 1),
    ]
    assert queue(client, session=ODD_SESSION) == [("unnamed", 5, 2)]
    for source, name in (("list", "Member 3"), ("record", "Member 4")):
        with editing(editable, source) as editor:
            editor.propose(("first", 3), Identity(name, source))
    operations.rename_person(editable, 2, "Member 1")
    assert queue(client)[:2] == [("duplicate", 21.5, 2, 1), ("conflict", 10.6, 3)]
    send(client, "apart", first=2, second=1)
    send(client, "move", session="first", speaker=3, to={"name": "Member 4"})
    send(client, "confirm", **HECKLE)
    assert queue(client) == [("turn", 3.8, 2), ("turn", 0.4, 1)]
    assert rows(editable, "SELECT name FROM speaking_time WHERE session = 'first' AND speaker = 3") == [("Member 4",)]


def test_a_recording_that_has_changed_is_not_played(sample, excerpt, tmp_path):
    client = client_of(build(tmp_path / "archive", media := shutil.copy(sample, tmp_path / "copy.mp4")))
    excerpt(media)
    for path in ("streams/first.json", "streams/first/0.mp4", "voices/first/1.mp3"):
        assert "changed since it was processed" in client.get(f"/token/{path}").text


@pytest.mark.slow
def test_the_command_prints_its_address_listens_on_loopback_and_stops_quietly(editable):
    arguments = [sys.executable, "-m", "hemicycle", "review", editable, "--no-browser"]
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **interruptible) as process:
        try:
            address = process.stdout.readline().split()[1]
            with requests.Session() as web:
                web.trust_env = False
                assert "Membr 1" in web.get(address).text
            listening = [one.laddr for one in psutil.Process(process.pid).net_connections() if one.status == "LISTEN"]
            assert listening == [("127.0.0.1", urlsplit(address).port)]
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_a_port_that_is_taken_and_a_published_copy_are_refused(editable):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in command("review", editable, "--port", taken.getsockname()[1], status=2).stderr
    shutil.rmtree(editable / "state")
    assert "only be read" in command("review", editable, status=2).stderr
